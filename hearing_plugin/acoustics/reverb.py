"""Reverberation: eight delay lines that feed one another and fade, shared by all the voices."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.acoustics.binaural import LEFT, RIGHT, ROOM
from hearing_plugin.acoustics.calls import helper
from hearing_plugin.acoustics.voices import BLOCKS_PER_SECOND
from playsense_jit import kernel

DELAYS_MS = (10.3, 12.7, 15.1, 17.9, 21.3, 25.1, 29.3, 34.7)  # No two share a rhythm.
CHUNKS_PER_BLOCK = 3  # A chunk is shorter than any delay, so its samples can be worked on at once.
FOLLOW_PER_BLOCK = 0.2  # A change of room takes about a seventh of a second to be heard.

_LINES = len(DELAYS_MS)
_STRIDE = 448  # From one line's chunk to the next. A constant lets the compiler vectorise.
_TINY = np.float32(1e-20)  # It keeps silence from decaying into denormal numbers, which are slow.


class Reverb(NamedTuple):
    """What is ringing."""

    lines: NDArray[np.float32]  # (8, longest): each is a ring of its own length.
    length: NDArray[np.intp]
    oldest: NDArray[np.intp]  # Where each ring is next read, and then written.
    seconds: NDArray[np.float64]  # (1,): the reverberation time as last heard. NaN at first.


def silent_reverb(sample_rate: int) -> Reverb:
    """Return a reverb that has heard nothing."""
    length = np.rint(np.array(DELAYS_MS) * sample_rate / 1000).astype(np.intp)
    lines = np.zeros((_LINES, length[-1]), np.float32)
    return Reverb(lines, length, np.zeros(_LINES, np.intp), np.full(1, np.nan))


@kernel(error_model="numpy")
def reverberate(reverb: Reverb, seconds: float, mix: NDArray[np.float32]) -> None:
    """Add to the ears of `mix` the echoes of its ROOM channel, which lose 60 dB in `seconds`."""
    rate, size = mix.shape[2] * BLOCKS_PER_SECOND, mix.shape[2] // CHUNKS_PER_BLOCK
    chunks, kept = np.empty(_LINES * _STRIDE, np.float32), np.empty(_LINES, np.float32)
    if math.isnan(reverb.seconds[0]):
        reverb.seconds[0] = seconds
    for block in range(len(mix)):
        reverb.seconds[0] += (seconds - reverb.seconds[0]) * FOLLOW_PER_BLOCK
        energy_lost = 0.0
        for line in range(_LINES):
            amplitude = math.exp(-math.log(1000) * reverb.length[line] / rate / reverb.seconds[0])
            kept[line] = amplitude / math.sqrt(_LINES)  # Mixing multiplies it by as much.
            energy_lost += (1 - amplitude**2) / _LINES
        # Feeding the lines what they lose keeps a long echo from being a louder one too.
        feed = np.float32(math.sqrt(energy_lost))

        for start in range(0, mix.shape[2], size):
            _take_out(reverb, kept, chunks, size)
            _mix_lines(chunks, size)
            for ear in (LEFT, RIGHT):  # Each hears a line of its own, so the echo has no direction.
                echo, heard = chunks[(1 + ear) * _STRIDE :], mix[block, ear, start:]
                for i in range(size):
                    heard[i] += echo[i]
            _put_back(reverb, chunks, mix[block, ROOM, start : start + size], feed)


@helper
def _take_out(
    reverb: Reverb, kept: NDArray[np.float32], chunks: NDArray[np.float32], size: int
) -> None:
    for line in range(_LINES):
        ring, oldest, gain = reverb.lines[line], reverb.oldest[line], kept[line]
        before_the_seam = min(size, reverb.length[line] - oldest)
        first, chunk = ring[oldest:], chunks[line * _STRIDE :]
        for i in range(before_the_seam):
            chunk[i] = gain * first[i]
        rest = chunk[before_the_seam:]
        for i in range(size - before_the_seam):
            rest[i] = gain * ring[i]


@helper
def _put_back(
    reverb: Reverb, chunks: NDArray[np.float32], sent: NDArray[np.float32], feed: np.float32
) -> None:
    for line in range(_LINES):
        ring, oldest = reverb.lines[line], reverb.oldest[line]
        before_the_seam = min(len(sent), reverb.length[line] - oldest)
        first, chunk = ring[oldest:], chunks[line * _STRIDE :]
        for i in range(before_the_seam):
            first[i] = chunk[i] + (feed * sent[i] + _TINY)
        rest, rest_sent = chunk[before_the_seam:], sent[before_the_seam:]
        for i in range(len(rest_sent)):
            ring[i] = rest[i] + (feed * rest_sent[i] + _TINY)
        reverb.oldest[line] = (oldest + len(sent)) % reverb.length[line]


@kernel()
def _mix_lines(x: NDArray[np.float32], size: int) -> None:
    """Spread each line's chunk over all eight, by the Hadamard matrix."""
    for i in range(min(size, _STRIDE)):
        a, b, c, d = _four(x[i], x[i + _STRIDE], x[i + 2 * _STRIDE], x[i + 3 * _STRIDE])
        j = i + 4 * _STRIDE
        e, f, g, h = _four(x[j], x[j + _STRIDE], x[j + 2 * _STRIDE], x[j + 3 * _STRIDE])
        x[i], x[i + _STRIDE], x[i + 2 * _STRIDE], x[i + 3 * _STRIDE] = a + e, b + f, c + g, d + h
        x[j], x[j + _STRIDE], x[j + 2 * _STRIDE], x[j + 3 * _STRIDE] = a - e, b - f, c - g, d - h


@kernel(inline="always")
def _four(a: float, b: float, c: float, d: float) -> tuple[float, float, float, float]:
    return (a + b) + (c + d), (a - b) + (c - d), (a + b) - (c + d), (a - b) - (c - d)
