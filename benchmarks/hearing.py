"""What hearing adds to a step, beside the engine's own HRTF audio with the same sources."""

import contextlib
import itertools
import math
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import vizdoom
from numpy.typing import NDArray
from vizdoom.gymnasium_wrapper.base_gymnasium_env import VizdoomEnv

from benchmarks.parts import Peers, Row, UnavailableError
from benchmarks.tables import duration
from hearing_plugin import AddHearing, Emitter, openal
from hearing_plugin.tasks.maze_layout import ROOM, WALL, generate_maze
from hearing_plugin.tasks.udmf import PLAYER_START, Lump, Room, Thing, map_wad
from hearing_plugin.wads.sounds import pack_dmx

RATE = 22_050
FIRST_SOURCE_TYPE = 20_000
BUTTONS = [vizdoom.Button.TURN_LEFT, vizdoom.Button.MOVE_FORWARD, vizdoom.Button.ATTACK]
BOTS = 7
LARGEST = "freedoom2 map12"  # The Freedoom map with the most lines.

Audio = Literal["none", "engine", "ours"]
Interface = Literal["listen()", "AddHearing"]
Step = Callable[[], tuple[float, NDArray[np.int16] | None]]
"""Takes a step, and returns its seconds and its sound."""


class Case(NamedTuple):
    """A row of the table. With no sources, it is the game's own sounds that are heard."""

    map: str = "room"
    sources: int = 8
    frame_skip: int = 4
    interface: Interface = "listen()"
    static: bool = False


CASES = [
    *(Case("room", sources, tics) for sources in (8, 32) for tics in (4, 10, 1)),
    Case(interface="AddHearing"),
    Case(sources=1),
    Case(sources=80),
    *(Case(maze, static=static) for maze in ("4x4", "13x13") for static in (False, True)),
    *(
        Case(name, 0, 4, interface, static)
        for name in ("deathmatch", "cig", LARGEST)
        for interface, static in [("listen()", False), ("AddHearing", False), ("AddHearing", True)]
    ),
]


def noise(seed: int) -> NDArray[np.uint8]:
    """Two seconds, quiet enough that no limiter comes into play."""
    return np.random.default_rng(seed).integers(122, 135, 2 * RATE, np.uint8)


def engine_sources(count: int) -> Iterator[Lump]:
    """Yield the lumps for invisible actors that each loop a noise of their own."""
    actors = (
        f"ACTOR Source{i} {FIRST_SOURCE_TYPE + i} {{ States {{ Spawn:\n TNT1 A 1\n"
        f' TNT1 A -1 A_PlaySound("source{i}", CHAN_BODY, 1, 1)\n Stop }} }}\n'
        for i in range(count)
    )
    yield "DECORATE", "".join(actors).encode()
    yield "SNDINFO", "".join(f"source{i} SRC{i}\n" for i in range(count)).encode()
    for i in range(count):
        yield f"SRC{i}", pack_dmx(noise(i).tobytes(), RATE)


def lay_out(case: Case) -> tuple[list[Room], complex, list[complex]]:
    """Return the rooms, the player's place and those of the sources, the first on its left."""
    ring = [1j * np.exp(1j * math.tau * i / case.sources) for i in range(case.sources)]
    if case.map == "room":
        hall = Room([(-512, -512), (-512, 512), (512, 512), (512, -512)])
        return [hall], 0j, [192 * direction for direction in ring]
    # The sources lie in the rooms next to the player's: further off, the engine drops them.
    side = int(case.map.partition("x")[0])
    player = (side // 2 * (ROOM + WALL) + ROOM / 2) * (1 + 1j)
    rooms = generate_maze(0, side, side).rooms
    return rooms, player, [player + (ROOM + WALL) * direction for direction in ring]


def set_up(game: vizdoom.DoomGame, case: Case, audio: Audio) -> list[Emitter]:
    """Choose the map, and return our emitters for the sources that it has."""
    if not case.sources:
        name, _, map_name = case.map.partition(" ")
        game.set_doom_map(map_name or "map01")
        game.set_episode_timeout(0)
        if name == "cig":
            game.add_game_args("-host 1 -deathmatch +sv_forcerespawn 1 +sv_noautoaim 1")
        return []
    rooms, player, places = lay_out(case)
    things = [Thing(PLAYER_START, player.real, player.imag)]
    things += [Thing(FIRST_SOURCE_TYPE + i, at.real, at.imag) for i, at in enumerate(places)]
    Path(f"{audio}.wad").write_bytes(map_wad(rooms, things, *engine_sources(case.sources)))
    game.set_doom_scenario_path(f"{audio}.wad")
    game.add_game_args("+snd_channels 128")
    return [Emitter((noise(i), RATE), at=(at.real, at.imag)) for i, at in enumerate(places)]


def actions(case: Case) -> Iterator[NDArray[np.int8]]:
    """Run in circles among fixed sources. In a real game, roam and shoot at random."""
    random = np.random.default_rng(0)
    while True:
        yield (random.random(3) < ((1, 1, 0) if case.sources else (0.4, 0.8, 0.3))).astype(np.int8)


@contextlib.contextmanager
def stepper(case: Case, audio: Audio, presses: Iterator[NDArray[np.int8]]) -> Iterator[Step]:
    """Start a game, and yield a function that takes one step as a user would."""
    config = Path(vizdoom.scenarios_path, f"{case.map.split()[0]}.cfg")
    with VizdoomEnv(
        None if case.sources else str(config),
        frame_skip=case.frame_skip,
        screen_resolution=vizdoom.ScreenResolution.RES_160X120,
        available_buttons=BUTTONS,
        mode=vizdoom.Mode.PLAYER,
        automap_buffer_enabled=False,
        objects_info_enabled=False,
        sectors_info_enabled=False,
        audio_buffer_enabled=audio == "engine",
        audio_sampling_rate=vizdoom.SamplingRate.SR_22050,
    ) as bare:
        game = bare.game
        game.add_game_args("+snd_efx 0")
        emitters, env = set_up(game, case, audio), bare
        if audio == "ours":
            env = AddHearing(
                bare, emitters, game_sounds=not case.sources, static_geometry=case.static
            )
        env.reset(seed=0)
        for _ in range(BOTS if case.map == "cig" else 0):
            game.send_game_command("addbot")

        def plain_step(action: NDArray[np.int8]) -> NDArray[np.int16] | None:
            game.make_action(action, case.frame_skip)
            state = game.get_state()
            if audio != "ours":
                return state and state.audio_buffer
            return env.hearing.listen()

        def step() -> tuple[float, NDArray[np.int16] | None]:
            if game.is_episode_finished():
                env.reset()
            action, started = next(presses), time.perf_counter()
            is_wrapped = case.interface == "AddHearing"
            sound = env.step(action)[0].get("audio") if is_wrapped else plain_step(action)
            return time.perf_counter() - started, sound

        yield step


def check_the_engine(most_sources: int) -> None:
    """Stop unless the engine really renders every source, with a delay between the ears."""

    def record(sources: int) -> NDArray[np.float64]:
        with stepper(
            Case(sources=sources), "engine", itertools.repeat(np.zeros(3, np.int8))
        ) as step:
            return np.concatenate([step()[1] for _ in range(30)][10:]).astype(float)

    if not openal.is_installed():
        raise UnavailableError("The engine's audio needs OpenAL.")
    one = record(1)
    lag = np.correlate(one[:, 1], one[30:-30, 0]).argmax() - 30
    if not 0.5e-3 < lag / RATE < 1e-3:
        raise UnavailableError("The engine's HRTF is not on. Give --openal a recent OpenAL Soft.")
    if record(most_sources).var() < one.var() * most_sources / 2:
        raise UnavailableError("The engine is dropping sources, so the comparison would be unfair.")


def added_seconds(case: Case, rounds: int = 30, steps: int = 30) -> tuple[float, float]:
    """Return the median time that the engine's audio, and ours, add to a silent step."""
    audios: list[Audio] = ["none", "engine", "ours"]
    times = np.empty((rounds + 1, 3))
    with contextlib.ExitStack() as stack:
        steppers = [stack.enter_context(stepper(case, audio, actions(case))) for audio in audios]
        # The games take turns, so that a busy moment of the machine touches all three.
        for round_ in range(rounds + 1):
            for game in np.roll(range(3), round_):
                times[round_, game] = sum(steppers[game]()[0] for _ in range(steps)) / steps
    engine, ours = np.median(times[1:, 1:] - times[1:, :1], axis=0)  # Round 0 is a warm-up.
    return engine, ours


def rows(peers: Peers) -> Iterator[Row]:
    if peers.openal:
        folders = [str(peers.openal), os.environ.get("LD_LIBRARY_PATH")]
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
    Path("hrtf.conf").write_text("[general]\nstereo-encoding = hrtf\n")
    os.environ["ALSOFT_CONF"] = str(Path("hrtf.conf").resolve())
    check_the_engine(max(case.sources for case in CASES))
    for case in CASES:
        engine, ours = added_seconds(case)
        yield {
            "Map": case.map,
            "Sources": str(case.sources or "The game's"),
            "Frame skip": str(case.frame_skip),
            "Interface": f"`{case.interface}`" + ", static" * case.static,
            "The engine adds": duration(engine),
            "We add": duration(ours),
            "Ours / the engine's": f"{ours / engine:.2f}",
        }
