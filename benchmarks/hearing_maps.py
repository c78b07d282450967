"""Hearing on every map that comes with ViZDoom, and what it costs once, per episode and in memory.

python benchmarks/hearing_maps.py [--only maps|episodes|memory|start-up]
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import gymnasium
import numpy as np
import psutil
import tyro
import vizdoom
import vizdoom.gymnasium_wrapper

from hearing_plugin import AddHearing, Emitter, Hearing
from hearing_plugin.live.scenario import bundled, maps_in
from playsense.cli.command import table

STEPS = 200
LARGEST = "freedoom2", "map12"
Rows = list[tuple[object, ...]]

START_UP = """
import time, numba, vizdoom, trivial
trivial.kernel(1.0)
game = vizdoom.DoomGame()
game.set_window_visible(False)
game.set_doom_scenario_path(vizdoom.scenarios_path + "/my_way_home.wad")
started = time.perf_counter()
hearing = None
if {settings} is not None:
    from hearing_plugin import Emitter, Hearing
    hearing = Hearing(game, [Emitter("beacon", at=(1040, -352))], **({settings} or {{}}))
game.init()
game.make_action([], 4)
hearing and hearing.listen()
print(time.perf_counter() - started)
game.close()
"""


def emitters() -> list[Emitter]:
    return [Emitter("beacon", at=(0, 0)), Emitter("footsteps", actor="DoomImp")]


def all_maps() -> Iterator[tuple[str, str]]:
    """Yield the config and map of each scenario, and of each Freedoom map."""
    for config in sorted(Path(vizdoom.scenarios_path).glob("*.cfg")):
        game = vizdoom.DoomGame()
        game.load_config(str(config))
        wad = bundled(Path(game.get_doom_scenario_path() or game.get_doom_game_path()).name)
        if wad is not None:  # The commercial games are not there.
            yield from ((config.stem, name) for name in maps_in(wad))


@contextlib.contextmanager
def playing(config: str, name: str, **settings: Any) -> Iterator[tuple[Any, Any]]:
    """Yield a running game and its hearing, which it has only if there are settings."""
    game = vizdoom.DoomGame()
    game.load_config(f"{vizdoom.scenarios_path}/{config}.cfg")
    game.set_doom_map(name)
    game.set_mode(vizdoom.Mode.PLAYER)
    game.set_window_visible(False)
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    game.set_automap_buffer_enabled(False)
    game.set_audio_buffer_enabled(False)
    if config.startswith(("cig", "multi")):
        game.add_game_args("-host 1 -deathmatch")
    hearing = Hearing(game, settings.pop("emitters", []), **settings) if settings else None
    game.init()
    with contextlib.closing(game):
        yield game, hearing


def wander(game: vizdoom.DoomGame, hearing: Hearing, steps: int) -> bool:
    """Press buttons at random. Return whether anything was heard."""
    random, was_heard = np.random.default_rng(0), False
    for _ in range(steps):
        if game.is_episode_finished():
            game.new_episode()
        game.make_action(list(random.random(game.get_available_buttons_size()) < 0.3), 4)
        was_heard |= bool(hearing.listen().any())
    return was_heard


def megabytes(process: psutil.Process) -> float:
    return process.memory_info().rss / 2**20


def every_map() -> Rows:
    """Play each with game sounds and emitters, and time the first `listen`, which prepares it."""
    seconds, heard = {}, 0
    for config, name in [("basic", "map01"), *all_maps()]:  # The first compiles the kernels.
        with playing(config, name, game_sounds=True, emitters=emitters()) as (game, hearing):
            started = time.perf_counter()
            hearing.listen(at_least=1)
            seconds[f"{config} {name}"] = time.perf_counter() - started
            heard += wander(game, hearing, STEPS)
    slowest = max(seconds, key=seconds.__getitem__)
    environments = 0
    for spec in list(gymnasium.registry.values()):
        if spec.id.startswith("Vizdoom") and not spec.id.startswith("VizdoomDoom"):  # Commercial.
            with AddHearing(gymnasium.make(spec, frame_skip=3), game_sounds=True) as env:
                env.reset()
                assert env.step(env.action_space.sample())[0] in env.observation_space, spec.id
            environments += 1
    return [
        (f"maps heard for {STEPS} steps", f"{heard - 1} of {len(seconds)}"),
        ("environments wrapped", environments),
        ("slowest map to prepare", f"{slowest}, {seconds[slowest]:.2f} s"),
    ]


def episodes() -> Rows:
    """On the largest map: its preparation, and an episode's first `listen` beside any other."""
    with playing("basic", "map01", emitters=emitters()) as (game, hearing):
        wander(game, hearing, 1)
    rows: Rows = []
    for static in (False, True):
        settings = {"emitters": emitters()[:1], "static_geometry": static}
        with playing(*LARGEST, **settings) as (game, hearing):
            before, started = megabytes(psutil.Process()), time.perf_counter()
            hearing.listen(at_least=4)
            once = time.perf_counter() - started, megabytes(psutil.Process()) - before
            times = np.empty((20, 2))
            for episode, step in np.ndindex(times.shape):
                game.make_action([], 4) if step else game.new_episode()
                state, started = game.get_state(), time.perf_counter()
                hearing.listen(state, at_least=4)
                times[episode, step] = time.perf_counter() - started
            first, later = np.median(times, axis=0) * 1000
        name = " ".join(LARGEST) + ", static" * static
        rows.append((f"preparing {name}", "{:.2f} s, {:.0f} MB".format(*once)))
        rows.append((f"a new episode on {name}", f"{first - later:+.2f} ms"))
    return rows


def memory() -> Rows:
    """Ours and the engine's, with game sounds and footsteps."""
    with playing("deathmatch", "map01", game_sounds=True, emitters=emitters()) as (game, hearing):
        processes, rows = [psutil.Process(), *psutil.Process().children()], []
        for total, steps in [(10_000, 10_000), (100_000, 90_000)]:
            wander(game, hearing, steps)
            sizes = " + ".join(f"{megabytes(process):.1f}" for process in processes)
            rows.append((f"memory after {total:,} steps, ours + the engine's", f"{sizes} MB"))
    return rows


def start_up() -> Rows:
    """From the import to the first sound, less the same with no hearing. The cache is warm."""
    Path("trivial.py").write_text("import numba\nkernel = numba.njit(cache=True)(lambda x: x + 1)")

    def seconds(settings: object) -> float:
        command = [sys.executable, "-c", START_UP.format(settings=settings)]
        return min(float(subprocess.check_output(command)) for _ in range(5))

    silent = seconds(None)
    choices = [{}, {"game_sounds": True}, {"static_geometry": True}]
    return [(f"start-up with {each}", f"{seconds(each) - silent:+.2f} s") for each in choices]


def main(only: Literal["maps", "episodes", "memory", "start-up"] | None = None) -> None:
    """Print the table."""
    parts = {"episodes": episodes, "start-up": start_up, "maps": every_map, "memory": memory}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        print(table([row for name in parts if only in (None, name) for row in parts[name]()]))


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
