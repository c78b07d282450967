"""What each step from a datagram to a command costs, on real `see` messages and one thread.

python benchmarks/soccer.py [--recording FILE] [--policy FILE]
"""

import itertools
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

# Numba's usual cache can hold a kernel that is older than its source.
_NUMBA_CACHE = tempfile.TemporaryDirectory()
os.environ["NUMBA_CACHE_DIR"] = _NUMBA_CACHE.name

import numpy as np
import tyro

from onnx_policy import Policy
from playsense.cli.command import table
from playsense.policies import locate
from playsense.soccer.demo import RECORDING
from robocup_bridge import LearnedPlayer, encode, parse, render_views
from robocup_bridge.decisions import read_decisions

MESSAGES = 300
PASSES = 10


def microseconds(work: Callable[[Any], object], inputs: Sequence[Any]) -> list[str]:
    """The median and the 99th percentile of one call."""
    work(inputs[0])
    times = []
    for item in list(inputs) * PASSES:
        start = time.perf_counter()
        work(item)
        times.append(time.perf_counter() - start)
    return [f"{1e6 * seconds:,.0f}" for seconds in np.percentile(times, [50, 99])]


def main(recording: Path = RECORDING, policy: str = "krislet") -> None:
    """Time the first few hundred decisions of a recording."""
    decisions = list(itertools.islice(read_decisions(recording), MESSAGES))
    side, team = decisions[0].side, decisions[0].team
    network = Policy(locate(policy), device="cpu")
    player = LearnedPlayer(network, side, team)

    sees = [decision.see for decision in decisions]
    datagrams = [encode(see) for see in sees]
    views = [render_views(see, side, team) for see in sees]
    batches = [{"full": full[None], "zoomed": zoomed[None]} for full, zoomed in views]
    steps = {
        "parse": (parse, datagrams),
        "render_views": (lambda see: render_views(see, side, team), sees),
        "the policy": (network, batches),
        "datagram to datagram": (lambda data: encode(player.decide(parse(data))), datagrams),
    }
    print(f"{len(sees)} messages, with {np.mean([len(s.objects) for s in sees]):.0f} objects each")
    rows = [(name, *microseconds(*step)) for name, step in steps.items()]
    print(table([("microseconds", "median", "99th percentile"), *rows]))


if __name__ == "__main__":
    tyro.cli(main)
