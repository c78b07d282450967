"""What hearing adds to a step of ViZDoom, beside the engine's own HRTF audio with the same sources.

    python benchmarks/hearing.py [--openal FOLDER]

The engine's HRTF needs a recent OpenAL Soft, such as conda-forge's `openal-soft`. FOLDER holds its
libopenal.so.1. If the engine turns out only to pan, or to drop sources, the run stops.
"""

import contextlib
import math
import os
import struct
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

# Numba's usual cache can hold a kernel that is older than its source.
_NUMBA_CACHE = tempfile.TemporaryDirectory()
os.environ["NUMBA_CACHE_DIR"] = _NUMBA_CACHE.name

import numpy as np
import tyro
import vizdoom
from numpy.typing import NDArray
from vizdoom.gymnasium_wrapper.base_gymnasium_env import VizdoomEnv

from hearing_plugin import AddHearing, Emitter, Hearing
from hearing_plugin.tasks.maze_layout import ROOM, WALL, generate_maze
from hearing_plugin.tasks.udmf import PLAYER_START, Lump, Room, Thing, map_wad, walls_of
from playsense.cli.command import table

RATE = 22_050
FIRST_SOURCE_TYPE = 20_000
TURN = [1]

Audio = Literal["none", "engine", "ours"]
Interface = Literal["listen()", "listen(state)", "AddHearing", "walls="]
Step = Callable[[], NDArray[np.int16] | None]


class Case(NamedTuple):
    """A row of the table."""

    sources: int = 8
    frame_skip: int = 4
    interface: Interface = "listen()"
    maze_side: int = 0  # 0 is one square room.


CASES = [
    Case(),
    Case(interface="listen(state)"),
    Case(interface="AddHearing"),
    *(Case(sources=count) for count in (1, 32, 80)),
    *(Case(frame_skip=tics) for tics in (1, 10)),
    *(
        Case(maze_side=side, interface=i)
        for side in (4, 13)
        for i in ("listen()", "AddHearing", "walls=")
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
        yield f"SRC{i}", struct.pack("<HHI", 3, RATE, 2 * RATE) + noise(i).tobytes()


def lay_out(case: Case) -> tuple[list[Room], complex, list[complex]]:
    """Return the rooms, the player's place and those of the sources, the first on its left."""
    ring = [1j * np.exp(1j * math.tau * i / case.sources) for i in range(case.sources)]
    if not case.maze_side:
        hall = Room([(-512, -512), (-512, 512), (512, 512), (512, -512)])
        return [hall], 0j, [192 * direction for direction in ring]
    # The sources lie in the rooms next to the player's: further off, the engine drops them.
    player = (case.maze_side // 2 * (ROOM + WALL) + ROOM / 2) * (1 + 1j)
    rooms = generate_maze(0, case.maze_side, case.maze_side).rooms
    return rooms, player, [player + (ROOM + WALL) * direction for direction in ring]


@contextlib.contextmanager
def stepper(case: Case, audio: Audio, action: list[int] = TURN) -> Iterator[Step]:
    """Start a game, and yield a function that takes one step as a user would."""
    rooms, player, places = lay_out(case)
    things = [Thing(PLAYER_START, player.real, player.imag)]
    things += [Thing(FIRST_SOURCE_TYPE + i, at.real, at.imag) for i, at in enumerate(places)]
    scenario = Path(f"{audio}.wad")
    scenario.write_bytes(map_wad(rooms, things, *engine_sources(case.sources)))
    emitters = [Emitter((noise(i), RATE), at=(at.real, at.imag)) for i, at in enumerate(places)]

    with VizdoomEnv(
        frame_skip=case.frame_skip,
        doom_scenario_path=str(scenario),
        screen_resolution=vizdoom.ScreenResolution.RES_160X120,
        available_buttons=[vizdoom.Button.TURN_LEFT],
        audio_buffer_enabled=audio == "engine",
        audio_sampling_rate=vizdoom.SamplingRate.SR_22050,
    ) as env:
        game = env.game
        game.add_game_args("+snd_efx 0 +snd_channels 128")
        if case.interface == "AddHearing":
            wrapped = AddHearing(env, emitters) if audio == "ours" else env
            wrapped.reset()
            presses = np.array(action, np.int8)
            yield lambda: wrapped.step(presses)[0].get("audio")
            return

        walls = walls_of(rooms) if case.interface == "walls=" else None
        hearing = Hearing(game, emitters, walls=walls) if audio == "ours" else None
        game.init()

        def step() -> NDArray[np.int16] | None:
            game.make_action(action, case.frame_skip)
            state = game.get_state()
            if hearing is None:
                return state.audio_buffer
            return hearing.listen(state if case.interface == "listen(state)" else None)

        yield step


def check_the_engine(most_sources: int) -> None:
    """Stop unless the engine really renders every source, with a delay between the ears."""

    def record(sources: int) -> NDArray[np.float64]:
        with stepper(Case(sources), "engine", action=[0]) as step:
            return np.concatenate([step() for _ in range(30)][10:]).astype(float)

    one = record(1)
    lag = np.correlate(one[:, 1], one[30:-30, 0]).argmax() - 30
    if not 0.5e-3 < lag / RATE < 1e-3:
        raise SystemExit("The engine's HRTF is not on. Give --openal a recent OpenAL Soft.")
    if record(most_sources).var() < one.var() * most_sources / 2:
        raise SystemExit("The engine is dropping sources, so the comparison would be unfair.")


def added_microseconds(case: Case, rounds: int, steps: int = 30) -> tuple[float, float]:
    """Return the median time that the engine's audio, and ours, add to a silent step."""
    audios: list[Audio] = ["none", "engine", "ours"]
    times = np.empty((rounds + 1, 3))
    with contextlib.ExitStack() as stack:
        steppers = [stack.enter_context(stepper(case, audio)) for audio in audios]
        # The games take turns, so that a busy moment of the machine touches all three.
        for round_ in range(rounds + 1):
            for game in np.roll(range(3), round_):
                started = time.perf_counter()
                for _ in range(steps):
                    steppers[game]()
                times[round_, game] = (time.perf_counter() - started) / steps * 1e6
    engine, ours = np.median(times[1:, 1:] - times[1:, :1], axis=0)  # Round 0 is a warm-up.
    return engine, ours


def main(openal: Path | None = None, rounds: int = 30) -> None:
    """Print the table."""
    if openal is not None:
        folders = [str(openal.resolve()), os.environ.get("LD_LIBRARY_PATH")]
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))
    rows = [("map", "sources", "skip", "interface", "engine adds µs", "ours adds µs", "ratio")]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("alsoft.conf").write_text("[general]\nstereo-encoding = hrtf\n")
        os.environ["ALSOFT_CONF"] = str(Path("alsoft.conf").resolve())
        check_the_engine(max(case.sources for case in CASES))
        for case in CASES:
            engine, ours = added_microseconds(case, rounds)
            name = f"{case.maze_side}x{case.maze_side} maze" if case.maze_side else "room"
            rows.append((name, *case[:3], f"{engine:.0f}", f"{ours:.0f}", f"{ours / engine:.2f}"))
    print(table(rows))


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
