"""One voice as it reaches the listener's place, a block at a time, without clicks.

Delay, gain and dullness slide from sample to sample, which also gives the Doppler shift.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.acoustics.calls import sample_helper
from hearing_plugin.acoustics.clips import OVERSAMPLING
from hearing_plugin.acoustics.voices import BLOCKS_PER_SECOND, ENDED, RELEASED
from playsense_jit import kernel

FASTEST_SLIDE = 0.25
"""A delay that changes faster than this (in seconds a second) is a teleport, not a movement."""

_FIXED_ONE = 2.0**32  # Positions in a clip are 32.32 fixed point.
_TINY = np.float32(1e-20)  # It keeps silence from decaying into denormal numbers, which are slow.


@kernel(error_model="numpy")
def set_out(voice: Any, delay: float, size: int) -> None:
    """Put a new VOICE's cursor before its clip, by as long as it takes to start and to arrive."""
    seconds = voice.starts_in + delay
    voice.cursor = -seconds * size * BLOCKS_PER_SECOND * OVERSAMPLING * voice.pitch


@sample_helper
def travel(
    voice: Any,
    bank: NDArray[np.float32],
    now: Any,
    target: Any,
    share: float,
    dry: NDArray[np.float32],
) -> bool:
    """Write one block after `dry[0]`, and move the ARRIVAL `now` a share of the way to `target`.

    Returns:
        Whether there is anything to hear. If not, `dry` is left as it was.
    """
    size = len(dry) - 1
    rate = size * BLOCKS_PER_SECOND
    slide = (target.delay - now.delay) * share * BLOCKS_PER_SECOND
    speed = OVERSAMPLING * voice.pitch * (1.0 if abs(slide) > FASTEST_SLIDE else 1 - slide)
    if voice.loops and voice.cursor >= voice.length:
        voice.cursor %= voice.length
    cursor = voice.cursor
    pole, gain = _low_pass(now.dullness, now.gain * voice.level, rate)

    voice.stops_in -= 1 / BLOCKS_PER_SECOND
    is_stopping = voice.stops_in + now.delay < 0
    has_faded = is_stopping and voice.level == 0  # This last block empties the head's filters.
    voice.cursor += speed * size
    voice.level = 0.0 if is_stopping else voice.gain
    now.delay += slide / BLOCKS_PER_SECOND
    now.gain += (target.gain - now.gain) * share
    now.dullness += (target.dullness - now.dullness) * share
    last_pole, last_gain = _low_pass(now.dullness, now.gain * voice.level, rate)

    has_rung_out = cursor > voice.length + speed * size / 2
    if voice.state == RELEASED and (has_faded or has_rung_out):
        voice.state = ENDED
    if voice.cursor <= 0 or has_rung_out:
        return False

    block = dry[1:]
    _read(bank[voice.start : voice.start + voice.length + 1], cursor, speed, voice.loops, block)
    gain_step = np.float32((last_gain - gain) / size)
    for i in range(size):
        block[i] *= gain + gain_step * np.float32(np.int32(i))
    if pole != 0 or last_pole != 0:
        _feed_back(dry, pole, last_pole)
    return True


@sample_helper
def _feed_back(dry: NDArray[np.float32], pole: np.float32, last_pole: np.float32) -> None:
    """Add to each sample after the first a sliding share of the one before, as that has become.

    Waiting for the one before is what takes the time, so three are worked out from each.
    """
    threes = len(dry) // 3
    level, step = dry[0], np.float32((last_pole - pole) / threes)
    for three in range(threes):
        i, square = 3 * three + 1, pole * pole
        first = dry[i] + _TINY
        second = dry[i + 1] + pole * first
        third = dry[i + 2] + pole * second
        dry[i], dry[i + 1] = first + pole * level, second + square * level
        dry[i + 2] = level = third + square * pole * level
        pole += step


@sample_helper
def _read(
    clip: NDArray[np.float32], cursor: float, speed: float, loops: bool, out: NDArray[np.float32]
) -> None:
    """Fill `out` from a clip, with silence before its start and after its end."""
    done = min(len(out), max(0, math.ceil(-cursor / speed)))
    out[:done] = 0
    position = np.int64(max(0.0, cursor + done * speed) * _FIXED_ONE)
    stride, end = np.int64(speed * _FIXED_ONE), np.int64((len(clip) - 1) * _FIXED_ONE)
    while done < len(out) and (loops or position < end):
        position %= end
        run = out[done : done + (end - position + stride - 1) // stride]
        for i in range(len(run)):
            index = np.uint64(position >> 32)
            between = np.float32(np.uint32(position)) * np.float32(1 / _FIXED_ONE)
            run[i] = clip[index] + between * (clip[index + np.uint64(1)] - clip[index])
            position += stride
        done += len(run)
    out[done:] = 0


@kernel(error_model="numpy")
def _low_pass(time_constant: float, gain: float, rate: int) -> tuple[np.float32, np.float32]:
    """Return the weights of a one-pole filter's last output, and of its input."""
    pole = time_constant / (time_constant + 1 / rate)
    return np.float32(pole), np.float32((1 - pole) * gain)
