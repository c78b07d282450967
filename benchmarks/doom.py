"""What hearing costs once, for each episode and for each question, and the tasks and `play`."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import vizdoom

from benchmarks.parts import Peers, Row
from benchmarks.tables import duration, scaled
from benchmarks.timing import growth, once, race
from hearing_plugin import Emitter, Hearing, play
from playsense import shipped

MAPS = {"MAP06, 785 lines": "map06", "MAP12, 7,245 lines": "map12"}  # Of Freedoom 2.

START_UP = """
import time, numba, vizdoom, trivial
trivial.kernel(1.0)
game = vizdoom.DoomGame()
game.set_window_visible(False)
game.set_doom_scenario_path(vizdoom.scenarios_path + "/my_way_home.wad")
started = time.perf_counter()
hearing = None
if {hears}:
    from hearing_plugin import Emitter, Hearing
    hearing = Hearing(game, [Emitter("beacon", at=(1040, -352))])
game.init()
game.make_action([], 4)
hearing and hearing.listen()
print(time.perf_counter() - started)
game.close()
"""


@contextlib.contextmanager
def playing(name: str, sources: int = 1, **settings: Any) -> Iterator[tuple[Any, Hearing]]:
    game = vizdoom.DoomGame()
    game.set_doom_map(name)
    game.set_window_visible(False)
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    emitters = [Emitter("beacon", at=(8 * index, 0)) for index in range(sources)]
    hearing = Hearing(game, emitters, **settings)
    game.init()
    with contextlib.closing(game):
        yield game, hearing


def start_up() -> Row:
    """From the import to the first sound, less the same with no hearing."""
    Path("trivial.py").write_text("import numba\nkernel = numba.njit(cache=True)(lambda x: x + 1)")

    def seconds(hears: bool) -> float:
        command = [sys.executable, "-c", START_UP.format(hears=hears)]
        return min(float(subprocess.check_output(command)) for _ in range(4))

    what = "`Hearing` at start-up, beyond a trivial cached kernel"
    return {"What": what, "Usual size": "", "Time": duration(seconds(True) - seconds(False))}


def preparing(name: str, is_static: bool) -> float:
    with playing(name, static_geometry=is_static) as (_, hearing):
        return once(partial(hearing.listen, at_least=4))


def new_episode(name: str) -> float:
    """How much longer an episode's first `listen` takes than its second."""
    times = np.empty((12, 2))
    with playing(name) as (game, hearing):
        for episode, step in np.ndindex(times.shape):
            game.make_action([], 4) if step else game.new_episode()
            times[episode, step] = once(partial(hearing.listen, game.get_state(), at_least=4))
    return float(np.subtract(*np.median(times, axis=0)))


def maps() -> Iterator[Row]:
    preparing("map02", is_static=True)  # This loads the kernels.
    for what, seconds in {
        "Preparing a map": partial(preparing, is_static=False),
        "Preparing a map, static": partial(preparing, is_static=True),
        "What a new episode adds": new_episode,
    }.items():
        yield scaled(what, *((size, seconds(name)) for size, name in MAPS.items()))


def sources() -> Iterator[Row]:
    with playing("map01", 8) as (_, few), playing("map01", 80) as (_, many):
        hearings = {"8 sources": few, "80 sources": many}
        for hearing in hearings.values():
            hearing.listen(at_least=4)
        yield growth("`sources()`", {size: each.sources for size, each in hearings.items()})
        calls = {size: partial(add_and_remove, each) for size, each in hearings.items()}
        yield growth("`add` and `remove` of an `Emitter`", calls)


def add_and_remove(hearing: Hearing) -> None:
    hearing.add(emitter := Emitter("footsteps", at=(0, 0)))
    hearing.remove(emitter)


def tasks() -> Iterator[Row]:
    make = partial(gymnasium.make, time_limit=10**8)
    with contextlib.ExitStack() as stack:
        small, large, huge = (
            stack.enter_context(make("playsense/Maze-v0", size=n)) for n in (4, 13, 41)
        )
        yield growth("`Maze-v0`, a reset", {"4×4": small.reset, "13×13": large.reset})
        yield growth("The same", {"13×13": large.reset, "41×41": huge.reset})
        steps = {"4×4": partial(small.step, 0), "13×13": partial(large.step, 0)}
        yield growth("`Maze-v0`, a step", steps)
    for cue in ("binaural", "pitch"):
        with make("playsense/FiveRooms-v0", cue=cue) as rooms:
            rooms.reset(seed=0)
            (seconds,) = race([partial(rooms.step, 0)])
            yield {"What": "`FiveRooms-v0`, a step", "Usual size": cue, "Time": duration(seconds)}


def match() -> Row:
    def seconds(bots: int) -> float:
        return once(partial(play, shipped("duel"), bots=bots, minutes=1, lockstep=True, seed=1))

    play(shipped("duel"), minutes=0.01, lockstep=True)  # This loads the kernels.
    return scaled("`play`, a minute in lock-step", ("1 bot", seconds(1)), ("10 bots", seconds(10)))


def rows(peers: Peers) -> Iterator[Row]:
    yield from maps()
    yield start_up()
    yield from sources()
    yield from tasks()
    yield match()
