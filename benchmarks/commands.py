"""Every command from start to end, Python's own start included, with its peak memory.

The first run is at the usual size with an empty kernel cache, as after installing.
"""

import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.parts import Peers, Row
from benchmarks.processes import PLAYSENSE, environment, listening, match_to_join
from benchmarks.tables import duration


class Case(NamedTuple):
    """A command, in which {n} is the size. What it writes to `out` is there for later cases."""

    name: str
    arguments: str = ""
    usual: float = 0
    unit: str = ""
    out: str = ""
    compiles: bool = True


SHORT_HALF = "--half-cycles 300"
CASES = [
    Case("--help", compiles=False),
    Case("doctor", compiles=False),
    Case("demo"),
    Case("doom eval", "maze --episodes {n}", 20, "mazes"),
    Case("doom play", "duel --bots 7 --lockstep --seed 1 --minutes {n}", 0.3, "minutes of play"),
    Case("doom listen", "cig --bots 7 --seconds {n}", 3, "s of film", "listen.mp4"),
    Case("doom record", "--teacher --seed 1 --minutes {n}", 0.2, "minutes of play", "lives{n}"),
    Case("doom train", "--steps {n}", 1000, "steps", "run{n}"),
    Case("soccer match", "expert:striker expert:krislet --matches {n}", 1, "match"),
    Case("soccer record", f"--expert krislet {SHORT_HALF} --matches {{n}}", 1, "minute", "m{n}"),
    Case("soccer train", "m{n} --updates 300", 1, "minute, 300 updates", "player.onnx"),
    Case("soccer eval", "krislet m{n}", 1, "minute"),
    Case("soccer replay", "krislet m1 --decisions {n}", 25, "frames", "replay.mp4"),
    Case("soccer play", "krislet --server :{port} --players {n}", 1, "player, 600 cycles"),
    Case("policy export", "run1000", out="exported.onnx"),
    Case("policy inspect", "striker --json", compiles=False),
    Case("policy bench", "maze --seconds 0.1 --batch-sizes {n}", 11, "rows", compiles=False),
    Case("reproduce hearing", "--quick --conditions binaural --steps {n}", 500, "steps", "rooms"),
    Case("reproduce observation", "--quick", out="observation"),
]


def run(case: Case, size: float, cache: str) -> tuple[float, str]:
    """Return the seconds that a command takes, and the memory of its largest process."""
    out = case.out.format(n=f"{size:g}")
    with contextlib.ExitStack() as stack:
        port = stack.enter_context(match_to_join(600)) if "{port}" in case.arguments else None
        command = [
            *PLAYSENSE,
            *f"{case.name} {case.arguments}".format(n=f"{size:g}", port=port).split(),
        ]
        if out:
            shutil.rmtree(out) if Path(out).is_dir() else Path(out).unlink(missing_ok=True)
            command += ["--out", out]
        log, started = stack.enter_context(Path("log.txt").open("wb")), time.perf_counter()
        child = subprocess.Popen(command, stdout=log, stderr=log, env=environment(cache))
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
    assert child.returncode == 0, f"{case.name}: {Path('log.txt').read_text()}"
    return seconds, f"{usage.ru_maxrss / 1024:,.0f} MB"


def row(case: Case) -> Row:
    cells = {"Command": f"`{case.name}`", "Usual size": "", "First run": ""}
    with tempfile.TemporaryDirectory() as cache:
        if case.compiles:
            cells["First run"] = duration(run(case, case.usual, cache)[0])
        seconds, memory = run(case, case.usual, cache)
        cells |= {"Later runs": duration(seconds), "Memory": memory}
        if case.usual:
            seconds, memory = run(case, 10 * case.usual, cache)
            cells["Usual size"] = f"{case.usual:,g} {case.unit}"
            cells |= {"At ten times the size": duration(seconds), "Its memory": memory}
    return cells


def until_listening(name: str, arguments: str) -> Row:
    cells = {"Command": f"`{name}`", "Usual size": "Until it listens"}
    with tempfile.TemporaryDirectory() as cache:
        for column in ("First run", "Later runs"):
            started = time.perf_counter()
            with listening(f"{name} {arguments}", cache):
                cells[column] = duration(time.perf_counter() - started)
    return cells


def rows(peers: Peers) -> Iterator[Row]:
    yield from map(row, CASES)
    yield until_listening("soccer serve", "--port 0")
