"""Looping sounds, stored so that they can be read between samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

OVERSAMPLING = 2
"""A moving listener reads between samples. At twice the rate, a straight line there is not dull."""


class Loops(NamedTuple):
    """One loop for each source. Sources with the same sound share its samples."""

    samples: NDArray[np.float32]  # End to end, each followed by its own first sample.
    start: NDArray[np.intp]
    length: NDArray[np.intp]
    gain: NDArray[np.float64]


def prepare_loop(samples: NDArray[np.float32], rate: float, new_rate: int) -> NDArray[np.float32]:
    """Return mono samples as `pack_loops` wants them. A loop is periodic, so the FFT is exact."""
    length = max(1, round(len(samples) * new_rate / rate))
    spectrum = np.fft.rfft(samples, norm="forward")[: (min(length, len(samples)) + 1) // 2]
    loop = np.fft.irfft(spectrum, length * OVERSAMPLING, norm="forward")
    return np.append(loop, loop[0]).astype(np.float32)


def pack_loops(loops: Sequence[NDArray[np.float32]], gains: Sequence[float]) -> Loops:
    """Gather the prepared loops of all sources."""
    distinct = {id(loop): loop for loop in loops}
    starts = dict(zip(distinct, np.cumsum([0, *map(len, distinct.values())]), strict=False))
    return Loops(
        np.concatenate([np.empty(0, np.float32), *distinct.values()]),
        np.array([starts[id(loop)] for loop in loops], np.intp),
        np.array([len(loop) - 1 for loop in loops], np.intp),
        np.array(gains, np.float64),
    )
