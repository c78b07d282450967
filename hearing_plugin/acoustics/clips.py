"""Sounds, stored in one array so that a kernel can read any of them, between samples too."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

OVERSAMPLING = 2
"""A moving listener reads between samples. At twice the rate, a straight line there is not dull."""

_LEAST_CAPACITY = 2**21  # 48 s of sound at 22,050 Hz.

Clip = NDArray[np.float32]
"""Oversampled mono sound, followed by its own first sample."""


def prepare_clip(samples: NDArray[np.float32], rate: float, new_rate: int) -> Clip:
    """Resample mono sound by the FFT, which leaves no seam if it is played as a loop."""
    length = max(1, round(len(samples) * new_rate / rate))
    spectrum = np.fft.rfft(samples, norm="forward")[: (min(length, len(samples)) + 1) // 2]
    clip = np.fft.irfft(spectrum, length * OVERSAMPLING, norm="forward")
    return np.append(clip, clip[0]).astype(np.float32)


class Bank:
    """Clips end to end in `samples`. They stay until their room is needed."""

    def __init__(self) -> None:
        self.samples = np.empty(0, np.float32)
        self._stored: dict[int, tuple[int, Clip]] = {}  # Holding a clip keeps its id its own.
        self._used = 0

    def has_room_for(self, clip: Clip) -> bool:
        """Whether `start_of` may be asked about this clip."""
        return id(clip) in self._stored or self._used + len(clip) <= len(self.samples)

    def start_of(self, clip: Clip) -> int:
        """Return where a clip begins in `samples`, after copying it there if it is new."""
        if id(clip) not in self._stored:
            self._stored[id(clip)] = self._used, clip
            self.samples[self._used : self._used + len(clip)] = clip
            self._used += len(clip)
        return self._stored[id(clip)][0]

    def clear_for(self, clips: Iterable[Clip]) -> None:
        """Forget every clip, and make room for these and as much again."""
        needed = sum({id(clip): len(clip) for clip in clips}.values())
        self.samples = np.empty(max(_LEAST_CAPACITY, 2 * needed), np.float32)
        self._stored, self._used = {}, 0
