"""Random numbers from a match's own state, so that it plays alike in a batch of any size."""

import numpy as np
from numba.extending import register_jitable

from robocup_bridge.game.vectors import polar
from robocup_bridge.percept import Record

# SplitMix64, by Steele, Lea and Flood (2014).
_STEP, _MIX_1, _MIX_2 = map(np.uint64, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))


@register_jitable
def uniform(match: Record, low: float, high: float) -> float:
    match.random += _STEP
    bits = (match.random ^ (match.random >> np.uint64(30))) * _MIX_1
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_2
    return low + (high - low) * float(bits >> np.uint64(11)) * 2.0**-53


@register_jitable
def jitter(match: Record, most: float) -> complex:
    """The server's noise: any direction, and any length up to `most`."""
    return polar(uniform(match, 0.0, most * match.noise), uniform(match, -180.0, 180.0))
