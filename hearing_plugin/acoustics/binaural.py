"""Rendering sources to two ears, a block at a time, without clicks.

Delay, gain and dullness slide from sample to sample, which also gives the Doppler shift. The
head's filters change once a block, with a short cross-fade.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hearing_plugin.acoustics.head import Head
from hearing_plugin.acoustics.loops import OVERSAMPLING, Loops
from hearing_plugin.acoustics.paths import shortest_turn
from hearing_plugin.acoustics.propagation import ARRIVAL

BLOCKS_PER_SECOND = 35  # One for each tic of the game.
FADES_PER_BLOCK = 5  # A cross-fade lasts 5.7 ms.
FASTEST_SLIDE = 0.25
"""A delay that changes faster than this (in seconds a second) is a teleport, not a movement."""

_VECTOR = 16  # Buffers are padded to this many samples, to spare the filter a scalar tail.
_FIXED_ONE = 2.0**32  # Positions in a loop are 32.32 fixed point.


class Voices(NamedTuple):
    """What each source carries from one block to the next."""

    arrival: NDArray[Any]  # ARRIVAL, as last heard.
    history: NDArray[np.float32]  # For each, the latest samples that reached the head.


def silent_voices(count: int, head: Head) -> Voices:
    """Return voices so far away that they will jump to their first target, and fade in."""
    arrival = np.zeros(count, ARRIVAL)
    arrival["delay"] = 1e6
    memory = head.taps.shape[2] + head.longest_lag - 1
    return Voices(arrival, np.zeros((count, memory), np.float32))


@njit(cache=True)
def render(
    voices: Voices,
    targets: NDArray[Any],
    loops: Loops,
    head: Head,
    first_block: int,
    mix: NDArray[np.float32],
) -> None:
    """Fill `mix` (blocks, 2, samples), as each voice moves evenly to its target ARRIVAL."""
    blocks, _, size = mix.shape
    fade = size // FADES_PER_BLOCK
    memory, lag = voices.history.shape[1], head.longest_lag
    dry = np.zeros(memory + size + _VECTOR, np.float32)
    new = np.empty((2, lag + _padded(lag + size)), np.float32)
    old = np.empty((2, lag + _padded(lag + fade)), np.float32)
    for block in range(blocks):
        new[:] = 0
        old[:] = 0
        time = (first_block + block) / BLOCKS_PER_SECOND
        for source in range(len(targets)):
            now, target = voices.arrival[source], targets[source]
            share = 1 / (blocks - block)
            _copy(voices.history[source], dry)
            _travel(loops, source, now, target, share, time, dry[memory - 1 :], size)
            _copy(dry[size : size + memory], voices.history[source])

            _add_to_ears(dry, head, now.bearing, old)
            now.bearing += shortest_turn(target.bearing - now.bearing) * share
            _add_to_ears(dry, head, now.bearing, new)
        for ear in range(2):
            _cross_fade(old[ear, lag : lag + fade], new[ear, lag : lag + size], mix[block, ear])


@njit(cache=True, fastmath={"contract"}, error_model="numpy")
def _travel(
    loops: Loops,
    source: int,
    now: Any,
    target: Any,
    share: float,
    time: float,
    dry: NDArray[np.float32],
    size: int,
) -> None:
    """Write one block at the listener's place after `dry[0]`, and move `now` a share of the way."""
    rate = size * BLOCKS_PER_SECOND
    slide = (target.delay - now.delay) * share * BLOCKS_PER_SECOND
    # After a teleport the sound fades out as it was, and comes back in with its new delay.
    jumped = abs(slide) > FASTEST_SLIDE
    speed = OVERSAMPLING * (1.0 if jumped else 1 - slide)
    end_gain = 0.0 if jumped else now.gain + (target.gain - now.gain) * share
    end_dullness = now.dullness + (target.dullness - now.dullness) * share

    pole, gain = _low_pass(now.dullness, now.gain * loops.gain[source], rate)
    last_pole, last_gain = _low_pass(end_dullness, end_gain * loops.gain[source], rate)
    pole_step, gain_step = (
        np.float32((last_pole - pole) / size),
        np.float32((last_gain - gain) / size),
    )

    emitted = (time - now.delay) * rate * OVERSAMPLING
    on_its_way = min(size, max(0, math.ceil(-emitted / speed)))  # The sound began at time 0.
    dry[1 : 1 + on_its_way] = 0
    length = loops.length[source]
    loop = loops.samples[loops.start[source] :]
    position = np.uint64((emitted + on_its_way * speed) % length * _FIXED_ONE)
    stride, end = np.uint64(speed * _FIXED_ONE), np.uint64(length * _FIXED_ONE)
    level = dry[on_its_way]
    for i in range(on_its_way, size):
        while position >= end:
            position -= end
        index = position >> np.uint64(32)
        between = np.float32(np.uint32(position)) * np.float32(1 / _FIXED_ONE)
        sample = loop[index] + between * (loop[index + np.uint64(1)] - loop[index])
        # The tiny offset keeps silence from decaying into denormal numbers, which are slow.
        level = pole * level + (gain * sample + np.float32(1e-20))
        dry[np.uint64(i + 1)] = level
        position += stride
        gain += gain_step
        pole += pole_step

    now.delay = target.delay if jumped else now.delay + slide / BLOCKS_PER_SECOND
    now.gain, now.dullness = end_gain, end_dullness


@njit(cache=True, fastmath={"contract"})
def _add_to_ears(
    dry: NDArray[np.float32], head: Head, bearing: float, ears: NDArray[np.float32]
) -> None:
    """Filter `dry` into both rows of `ears`, in which the block begins at `head.longest_lag`."""
    degree = round(bearing) % 360
    left, right = ears[0, head.lag[degree, 0] :], ears[1, head.lag[degree, 1] :]
    # Reading `dry` is what takes the time, so the ears share each read and lag as they are
    # written. Six taps for each stay in registers while the loop over samples is vectorised.
    for tap in range(0, head.taps.shape[2], 6):
        a0, a1, a2, a3, a4, a5 = _six(head.taps[degree, 0], tap)
        b0, b1, b2, b3, b4, b5 = _six(head.taps[degree, 1], tap)
        shifted = dry[tap:]
        for i in range(ears.shape[1] - head.longest_lag):
            x0, x1, x2, x3, x4, x5 = _six(shifted, i)
            left[i] = left[i] + a0 * x0 + a1 * x1 + a2 * x2 + a3 * x3 + a4 * x4 + a5 * x5
            right[i] = right[i] + b0 * x0 + b1 * x1 + b2 * x2 + b3 * x3 + b4 * x4 + b5 * x5


@njit(cache=True, inline="always")
def _six(x: NDArray[np.float32], i: int) -> tuple[float, ...]:
    return x[i], x[i + 1], x[i + 2], x[i + 3], x[i + 4], x[i + 5]


@njit(cache=True, error_model="numpy")
def _cross_fade(
    old: NDArray[np.float32], new: NDArray[np.float32], out: NDArray[np.float32]
) -> None:
    _copy(new, out)
    for i in range(len(old)):
        share = i / len(old)
        out[i] = old[i] + share * share * (3 - 2 * share) * (new[i] - old[i])


@njit(cache=True, error_model="numpy")
def _low_pass(time_constant: float, gain: float, rate: int) -> tuple[np.float32, np.float32]:
    """Return the weights of a one-pole filter's last output, and of its input."""
    pole = time_constant / (time_constant + 1 / rate)
    return np.float32(pole), np.float32((1 - pole) * gain)


@njit(cache=True)
def _copy(samples: NDArray[np.float32], out: NDArray[np.float32]) -> None:
    """Numba's slice assignment is several times slower than this, to run and to compile."""
    for i in range(len(samples)):
        out[i] = samples[i]


@njit(cache=True)
def _padded(size: int) -> int:
    return -(-size // _VECTOR) * _VECTOR
