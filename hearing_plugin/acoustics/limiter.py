"""Fitting any mix into int16 without clipping, by turning it down just before it would."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playsense_jit import kernel

SEGMENTS_PER_BLOCK = 15  # It looks one segment ahead, which delays all sound by 1.9 ms.
FULL_SCALE = 16384.0  # A sample of 1. The near ear can be 6 dB louder than the source.
CEILING = 32000.0
RECOVERY_PER_SEGMENT = 1.003  # 14 dB a second: slow enough not to distort a low note.


class Limiter(NamedTuple):
    """What the limiter carries from one call to the next."""

    held: NDArray[np.float32]  # (2, segment): seen, but not yet played.
    scale: NDArray[np.float64]  # (2,): the scale now, and the most that `held` can take.


def new_limiter(block_size: int) -> Limiter:
    """Return a limiter that has heard silence."""
    held = np.zeros((2, block_size // SEGMENTS_PER_BLOCK), np.float32)
    return Limiter(held, np.full(2, FULL_SCALE))


@kernel(fastmath=True, error_model="numpy")
def limit(limiter: Limiter, mix: NDArray[np.float32], audio: NDArray[np.int16]) -> None:
    """Write the ears of `mix` (blocks, 3, size) to `audio` (blocks * size, 2), at one scale."""
    held, size = limiter.held, limiter.held.shape[1]
    scale, held_allows = limiter.scale[0], limiter.scale[1]
    for segment in range(len(mix) * SEGMENTS_PER_BLOCK):
        block, nth = divmod(segment, SEGMENTS_PER_BLOCK)
        left, right = mix[block, 0, nth * size :], mix[block, 1, nth * size :]
        peak = np.float32(CEILING / FULL_SCALE)
        for i in range(size):
            peak = max(peak, max(abs(left[i]), abs(right[i])))
        next_allows = CEILING / peak
        step = (min(scale * RECOVERY_PER_SEGMENT, held_allows, next_allows) - scale) / size
        out, first, each = audio[segment * size :], np.float32(scale), np.float32(step)
        for i in range(size):
            level = first + each * np.float32(np.int32(i))
            out[i, 0] = np.int32(np.rint(held[0, i] * level))
            out[i, 1] = np.int32(np.rint(held[1, i] * level))
        for i in range(size):
            held[0, i], held[1, i] = left[i], right[i]
        scale, held_allows = scale + step * size, next_allows
    limiter.scale[0], limiter.scale[1] = scale, held_allows
