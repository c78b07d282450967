"""Parsing, drawing, simulating and serving, beside Pyrus2D, OpenCV and rcssserver, on one core."""

import dataclasses
import itertools
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks import servers
from benchmarks.opencv_views import render_with_opencv
from benchmarks.parts import Peers, Row
from benchmarks.soccer import real_sees
from benchmarks.tables import compared
from benchmarks.timing import race
from robocup_bridge import See, encode, parse, render_views


def pyrus_parser(folder: Path) -> Callable[[bytes], None]:
    sys.path.insert(0, str(folder))
    import team_config

    team_config.DISABLE_FILE_LOG = True
    from lib.player.sensor.visual_sensor import SeeParser
    from lib.rcsc.game_time import GameTime

    parser, moments = SeeParser(), itertools.cycle([GameTime(1, 0), GameTime(2, 0)])
    return lambda datagram: parser.parse(datagram[:-1].decode(), "Left", next(moments))


def each_of(inputs: Sequence[Any], *rivals: Callable[[Any], object]) -> list[float]:
    """The mean time that each rival takes over an input."""

    def over_all(rival: Callable[[Any], object]) -> None:
        for item in inputs:
            rival(item)

    return [each / len(inputs) for each in race([partial(over_all, rival) for rival in rivals], 1)]


def messages(sees: Sequence[See], pyrus: Path | None) -> Iterator[Row]:
    size = f"{np.mean([len(see.objects) for see in sees]):.0f} objects"
    ours, *theirs = each_of(
        list(map(encode, sees)), parse, *([pyrus_parser(pyrus)] if pyrus else [])
    )
    yield compared("`parse`", size, ours, "Pyrus2D", theirs[0] if theirs else None)

    render = partial(render_views, side="l", team="Left")
    levels_apart = np.mean(
        [np.abs(render_with_opencv(s) - np.array(render(s), int)).mean() for s in sees]
    )
    assert levels_apart < 1, "OpenCV no longer draws the same pictures."
    ours, opencv = each_of(sees, render, render_with_opencv)
    yield compared("`render_views`", size, ours, "OpenCV", opencv)


def cycles() -> Iterator[Row]:
    real = {
        n: servers.rcssserver(n) if shutil.which("rcssserver") else (None, None) for n in (2, 22)
    }
    for matches in (1, 10):
        size, ours = f"22 players, {matches} at once", servers.in_process(matches)
        yield compared("A cycle of `Simulator`", size, ours, "rcssserver", real[22][0])
    for players, theirs in real.items():
        whats = "A cycle of `soccer serve`", "The server's own processor time in it"
        for what, ours, its in zip(whats, servers.built_in(players), theirs, strict=True):
            yield compared(what, f"{players} players", ours, "rcssserver", its)


def rows(peers: Peers) -> Iterator[Row]:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # The servers inherit it.
    cv2.setNumThreads(1)
    sees = real_sees()
    crowded = [dataclasses.replace(see, objects=np.tile(see.objects, 10)) for see in sees[::10]]
    yield from messages(sees, peers.pyrus)
    yield from messages(crowded, peers.pyrus)
    yield from cycles()
