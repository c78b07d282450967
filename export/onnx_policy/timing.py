"""Timing a call."""

import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray


def durations(call: Callable[[], object], seconds: float, at_least: int = 3) -> NDArray[np.float64]:
    """Return how long each of many calls took, in seconds, after one to warm up."""
    call()
    moments = [time.perf_counter()]
    while len(moments) <= at_least or moments[-1] - moments[0] < seconds:
        call()
        moments.append(time.perf_counter())
    return np.diff(moments)
