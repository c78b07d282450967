"""What a path does to a sound: it arrives later, quieter and duller."""

import math
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hearing_plugin.acoustics.paths import shortest_turn

UNITS_PER_METRE = 32.0  # The player is 56 units tall: about 1.75 m.
SPEED_OF_SOUND = 343.0  # Metres a second.

NEAR = 64.0
"""Within this distance a source has its full level. Beyond, it loses 6 dB for each doubling."""
FAR = 1024.0
"""From here on it loses 3 dB instead, as rooms channel it. That keeps it above int16's floor."""

# Bending costs at most this much, however many corners there are, for the same reason.
BEND_LOSS_DB = 10.0
BEND_CUTOFF_HZ = 2000.0
BEND_SCALE_DEGREES = 120.0

# A wall, or both faces of a shut door, or anything thicker.
WALL_LOSS_DB = 24.0
WALL_CUTOFF_HZ = 1200.0
WALL_OPACITY = 2.0

ARRIVAL = np.dtype(
    [
        ("delay", "f8"),  # Seconds.
        ("gain", "f8"),
        ("dullness", "f8"),  # The time constant of a one-pole low-pass, in seconds.
        ("bearing", "f8"),  # From the listener's nose.
    ]
)


@njit(cache=True)
def propagate(paths: NDArray[Any], facing: float, arrivals: NDArray[Any]) -> None:
    """Fill an array of ARRIVAL from an array of PATH, for a listener who faces `facing`."""
    for source in range(len(paths)):
        path, arrival = paths[source], arrivals[source]
        bent = 1 - math.exp(-path.bend / BEND_SCALE_DEGREES)
        walled = min(path.opacity / WALL_OPACITY, 1.0)
        loss_db = bent * BEND_LOSS_DB + walled * WALL_LOSS_DB
        arrival.delay = path.length / UNITS_PER_METRE / SPEED_OF_SOUND
        arrival.gain = _spreading(path.length) * 10 ** (-loss_db / 20)
        arrival.dullness = max(bent / BEND_CUTOFF_HZ, walled / WALL_CUTOFF_HZ) / math.tau
        # A source at the listener's own place has no direction, and is heard centred.
        arrival.bearing = shortest_turn(path.direction - facing) if path.length >= 1 else 0.0


@njit(cache=True)
def _spreading(length: float) -> float:
    if length > FAR:
        return NEAR / math.sqrt(FAR * length)
    return NEAR / max(length, NEAR)
