"""Mixing voices into two ears. The head's filters change once a block, with a short cross-fade."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.acoustics.bends import shortest_turn
from hearing_plugin.acoustics.calls import helper, sample_helper
from hearing_plugin.acoustics.head import Head, direction_index
from hearing_plugin.acoustics.travel import set_out, travel
from hearing_plugin.acoustics.voices import ENDED, FREE
from playsense_jit import kernel

FADES_PER_BLOCK = 10  # A cross-fade lasts 2.9 ms.
LEFT, RIGHT, ROOM = range(3)
"""The channels of a mix: the two ears, and what is sent into the room to ring."""

_VECTOR = 16  # Buffers are padded to this many samples, to spare the filter a scalar tail.


class Sounding(NamedTuple):
    """The voices, and what each carries from one block to the next."""

    voices: NDArray[Any]  # VOICE
    heard: NDArray[Any]  # ARRIVAL, as last heard.
    history: NDArray[np.float32]  # The latest samples that reached the head.


class _Buffers(NamedTuple):
    dry: NDArray[np.float32]  # One voice's history, and then its block.
    old: NDArray[np.float32]  # (blocks, 2, some): the start of each, by the last block's filters.
    new: NDArray[np.float32]
    mix: NDArray[np.float32]


@kernel()
def render(
    sounding: Sounding,
    targets: NDArray[Any],
    bank: NDArray[np.float32],
    head: Head,
    mix: NDArray[np.float32],
) -> None:
    """Fill `mix` (blocks, 3, samples), as each voice moves evenly to its target ARRIVAL."""
    blocks, _, size = mix.shape
    fade = size // FADES_PER_BLOCK
    memory, lag = sounding.history.shape[1], head.longest_lag
    dry = np.zeros(memory + size + _VECTOR, np.float32)
    new = np.zeros((blocks, 2, lag + _padded(lag + size)), np.float32)
    old = np.zeros((blocks, 2, lag + _padded(lag + fade)), np.float32)
    for block in range(blocks):
        mix[block, ROOM] = 0
    _change_over(sounding, targets, size)
    _add_voices(sounding, targets, bank, head, _Buffers(dry, old, new, mix))
    for block in range(blocks):
        for ear in (LEFT, RIGHT):
            faded, whole = old[block, ear, lag : lag + fade], new[block, ear, lag : lag + size]
            _cross_fade(faded, whole, mix[block, ear])


@helper
def _add_voices(
    sounding: Sounding, targets: NDArray[Any], bank: NDArray[np.float32], head: Head, out: _Buffers
) -> None:
    (blocks, _, size), memory, dry = out.mix.shape, sounding.history.shape[1], out.dry
    for row in range(len(targets)):  # A voice at a time, since its clip is far from the cache.
        voice, now, target = sounding.voices[row], sounding.heard[row], targets[row]
        for block in range(blocks):
            if voice.state in (FREE, ENDED):
                break
            share = 1 / (blocks - block)
            before = direction_index(now.bearing, now.elevation)
            now.bearing += shortest_turn(target.bearing - now.bearing) * share
            now.elevation += (target.elevation - now.elevation) * share
            now.echo += (target.echo - now.echo) * share

            _copy(sounding.history[row], dry)
            if travel(voice, bank, now, target, share, dry[memory - 1 : memory + size]):
                _copy(dry[size : size + memory], sounding.history[row])
                _add_to_ears(dry, head, before, out.old[block])
                _add_to_ears(dry, head, direction_index(now.bearing, now.elevation), out.new[block])
                _add(dry[memory:], np.float32(now.echo), out.mix[block, ROOM])


@kernel()
def _change_over(sounding: Sounding, targets: NDArray[Any], size: int) -> None:
    """Free the voices that ended last time, and put new ones in place with nothing to slide."""
    for row in range(len(targets)):
        voice = sounding.voices[row]
        if voice.state == ENDED:
            voice.state = FREE
            voice.place[:] = np.nan
        elif voice.state != FREE and math.isnan(voice.cursor):
            sounding.heard[row] = targets[row]
            sounding.history[row] = 0
            set_out(voice, targets[row].delay, size)


@sample_helper
def _add_to_ears(
    dry: NDArray[np.float32], head: Head, direction: int, ears: NDArray[np.float32]
) -> None:
    """Filter `dry` into both rows of `ears`, in which the block begins at `head.longest_lag`."""
    left, right = ears[0, head.lag[direction, 0] :], ears[1, head.lag[direction, 1] :]
    # Reading `dry` is what takes the time, so the ears share each read and lag as they are
    # written. Six taps for each stay in registers while the loop over samples is vectorised.
    for tap in range(0, head.taps.shape[2], 6):
        a0, a1, a2, a3, a4, a5 = _six(head.taps[direction, 0], tap)
        b0, b1, b2, b3, b4, b5 = _six(head.taps[direction, 1], tap)
        shifted = dry[tap:]
        for i in range(ears.shape[1] - head.longest_lag):
            x0, x1, x2, x3, x4, x5 = _six(shifted, i)
            left[i] = left[i] + a0 * x0 + a1 * x1 + a2 * x2 + a3 * x3 + a4 * x4 + a5 * x5
            right[i] = right[i] + b0 * x0 + b1 * x1 + b2 * x2 + b3 * x3 + b4 * x4 + b5 * x5


@kernel(inline="always")
def _six(x: NDArray[np.float32], i: int) -> tuple[float, ...]:
    return x[i], x[i + 1], x[i + 2], x[i + 3], x[i + 4], x[i + 5]


@kernel(error_model="numpy")
def _cross_fade(
    old: NDArray[np.float32], new: NDArray[np.float32], out: NDArray[np.float32]
) -> None:
    _copy(new, out)
    for i in range(len(old)):
        share = i / len(old)
        out[i] = old[i] + share * share * (3 - 2 * share) * (new[i] - old[i])


@sample_helper
def _add(samples: NDArray[np.float32], gain: np.float32, out: NDArray[np.float32]) -> None:
    for i in range(len(out)):
        out[i] += gain * samples[i]


@helper
def _copy(samples: NDArray[np.float32], out: NDArray[np.float32]) -> None:
    """Numba's slice assignment is several times slower than this, to run and to compile."""
    for i in range(len(samples)):
        out[i] = samples[i]


@kernel()
def _padded(size: int) -> int:
    return -(-size // _VECTOR) * _VECTOR
