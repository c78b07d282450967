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

BLOCKS_PER_SECOND = 35  # One for each tic of the game.
FADES_PER_BLOCK = 5  # A cross-fade lasts 5.7 ms.
FASTEST_SLIDE = 0.25
"""A delay that changes faster than this (in seconds a second) is a teleport, not a movement."""

_VECTOR = 32  # Buffers are padded to this many samples, to spare the filter a scalar tail.
_FIXED_ONE = 2.0**32  # Positions in a loop are 32.32 fixed point.


class Voices(NamedTuple):
    """What each source carries from one block to the next."""

    arrival: NDArray[Any]  # ARRIVAL, as last heard.
    history: NDArray[np.float32]  # (sources, head.memory): the latest samples before the head.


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
    dry = np.zeros(head.memory + _padded(size), np.float32)
    new = np.empty((2, _padded(size)), np.float32)
    old = np.empty((2, _padded(fade)), np.float32)
    for block in range(blocks):
        new[:] = 0
        old[:] = 0
        time = (first_block + block) / BLOCKS_PER_SECOND
        for source in range(len(targets)):
            now, target = voices.arrival[source], targets[source]
            share = 1 / (blocks - block)
            _copy(voices.history[source], dry)
            _travel(loops, source, now, target, share, time, dry[head.memory - 1 :], size)
            _copy(dry[size : size + head.memory], voices.history[source])

            _add_to_ears(dry, head, now.bearing, old)
            now.bearing += shortest_turn(target.bearing - now.bearing) * share
            _add_to_ears(dry, head, now.bearing, new)
        _cross_fade(old, new, fade, mix[block])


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

    gain = now.gain * loops.gain[source]
    gain_step = (end_gain - now.gain) * loops.gain[source] / size
    pole = _pole(now.dullness, rate)
    pole_step = (_pole(end_dullness, rate) - pole) / size

    emitted = (time - now.delay) * rate * OVERSAMPLING
    on_its_way = min(size, max(0, math.ceil(-emitted / speed)))  # The sound began at time 0.
    dry[1 : 1 + on_its_way] = 0
    length = loops.length[source]
    loop = loops.samples[loops.start[source] :]
    position = np.uint64((emitted + on_its_way * speed) % length * _FIXED_ONE)
    stride, end = np.uint64(speed * _FIXED_ONE), np.uint64(length * _FIXED_ONE)
    level = float(dry[on_its_way])
    for i in range(on_its_way, size):
        while position >= end:
            position -= end
        index = position >> np.uint64(32)
        between = np.float32(np.uint32(position)) * np.float32(1 / _FIXED_ONE)
        sample = loop[index] + between * (loop[index + np.uint64(1)] - loop[index])
        # The tiny offset keeps silence from decaying into denormal numbers, which are slow.
        level = pole * level + ((1 - pole) * gain * sample + 1e-20)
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
    degree = round(bearing) % 360
    n_taps = head.taps.shape[2]
    for ear in range(2):
        out = ears[ear]
        oldest = head.memory - head.lag[degree, ear] - (n_taps - 1)
        # Eight taps at a time stay in registers, while the loop over samples is vectorised.
        for tap in range(0, n_taps, 8):
            t, x = head.taps[degree, ear, tap:], dry[oldest + tap :]
            t0, t1, t2, t3, t4, t5, t6, t7 = t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7]
            for i in range(len(out)):
                early = out[i] + t0 * x[i] + t1 * x[i + 1] + t2 * x[i + 2] + t3 * x[i + 3]
                out[i] = early + t4 * x[i + 4] + t5 * x[i + 5] + t6 * x[i + 6] + t7 * x[i + 7]


@njit(cache=True, error_model="numpy")
def _cross_fade(
    old: NDArray[np.float32], new: NDArray[np.float32], fade: int, out: NDArray[np.float32]
) -> None:
    for ear in range(2):
        _copy(new[ear, : out.shape[1]], out[ear])
        for i in range(fade):
            share = i / fade
            smooth = share * share * (3 - 2 * share)
            out[ear, i] = old[ear, i] + smooth * (new[ear, i] - old[ear, i])


@njit(cache=True, error_model="numpy")
def _pole(time_constant: float, rate: int) -> float:
    return time_constant / (time_constant + 1 / rate)


@njit(cache=True)
def _copy(samples: NDArray[np.float32], out: NDArray[np.float32]) -> None:
    """Numba's slice assignment is several times slower than this, to run and to compile."""
    for i in range(len(samples)):
        out[i] = samples[i]


@njit(cache=True)
def _padded(size: int) -> int:
    return -(-size // _VECTOR) * _VECTOR
