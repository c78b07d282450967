"""Timing calls fairly on a machine whose speed wanders."""

import time
from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.parts import Row
from benchmarks.tables import scaled
from onnx_policy.timing import durations

Call = Callable[[], object]

ROUNDS = 10


def race(calls: Sequence[Call], seconds: float = 0.5) -> list[float]:
    """Return the median time of each call. They take turns, so a busy moment slows them alike."""
    rounds, deadline = [], time.perf_counter() + 2 * seconds * len(calls)
    while len(rounds) < ROUNDS and (len(rounds) < 2 or time.perf_counter() < deadline):
        rounds.append([np.median(durations(call, seconds / ROUNDS, at_least=1)) for call in calls])
    return np.median(rounds, axis=0).tolist()


def once(call: Call) -> float:
    """Return the time of a call that is too slow to repeat, or that is slow only the first time."""
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def growth(what: str, calls: dict[str, Call]) -> Row:
    """Return the row for two calls, by the names of their sizes."""
    usual, large = zip(calls, race(list(calls.values())), strict=True)
    return scaled(what, usual, large)
