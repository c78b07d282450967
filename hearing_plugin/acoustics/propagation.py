"""What a path does to a sound: it arrives later, quieter and duller."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playsense_jit import kernel

UNITS_PER_METRE = 32.0  # The player is 56 units tall: about 1.75 m.
SPEED_OF_SOUND = 343.0  # Metres a second.

NEAR = 64.0
"""Within this distance a usual source has its full level. Then a doubling costs it 6 dB."""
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

# Echoes fade more slowly with distance than the direct sound, which is a cue to it. They stay
# well below it, unlike a real hall's, so that an agent can always tell the direction.
NEAR_ECHO = 0.1
ECHO_GROWS_UNTIL = 512.0

ARRIVAL = np.dtype(
    [
        ("delay", "f8"),  # Seconds.
        ("gain", "f8"),
        ("dullness", "f8"),  # The time constant of a one-pole low-pass, in seconds.
        ("bearing", "f8"),  # From the listener's nose.
        ("elevation", "f8"),
        ("echo", "f8"),  # The amplitude of its reverberation, as a share of its own.
    ]
)


@kernel()
def propagate(
    paths: NDArray[Any],
    voices: NDArray[Any],
    listener: tuple[float, float, float],
    arrivals: NDArray[Any],
) -> None:
    """Fill ARRIVALs from PATHs and VOICEs, given the listener's facing, height and pitch."""
    facing, height, pitch = listener
    for source in range(len(paths)):
        path, voice, arrival = paths[source], voices[source], arrivals[source]
        rise = 0.0 if math.isnan(voice.place[2]) else voice.place[2] - height
        length = math.sqrt(path.length**2 + rise**2)
        bent = 1 - math.exp(-path.bend / BEND_SCALE_DEGREES)
        walled = min(path.opacity / WALL_OPACITY, 1.0)
        loss_db = bent * BEND_LOSS_DB + walled * WALL_LOSS_DB
        arrival.delay = travel_time(length)
        arrival.gain = _spreading(length, voice.near) * 10 ** (-loss_db / 20)
        arrival.dullness = max(bent / BEND_CUTOFF_HZ, walled / WALL_CUTOFF_HZ) / math.tau
        arrival.echo = NEAR_ECHO * math.sqrt(min(max(length, NEAR), ECHO_GROWS_UNTIL) / NEAR)
        if length < 1:  # A source at the listener's own place has no direction, and is centred.
            arrival.bearing = arrival.elevation = 0.0
        else:
            turn = path.direction - facing
            arrival.bearing, arrival.elevation = _as_seen(turn, path.length, rise, pitch)


@kernel()
def travel_time(length: float) -> float:
    """Return the seconds that sound needs for a path measured in map units."""
    return length / UNITS_PER_METRE / SPEED_OF_SOUND


@kernel()
def _as_seen(turn: float, run: float, rise: float, pitch: float) -> tuple[float, float]:
    """Return the bearing and elevation of a point, for a head that is tilted up by `pitch`."""
    turn, pitch = math.radians(turn), math.radians(pitch)
    level, left = run * math.cos(turn), run * math.sin(turn)
    ahead = level * math.cos(pitch) + rise * math.sin(pitch)
    above = rise * math.cos(pitch) - level * math.sin(pitch)
    elevation = math.atan2(above, math.sqrt(ahead**2 + left**2))
    return math.degrees(math.atan2(left, ahead)), math.degrees(elevation)


@kernel()
def _spreading(length: float, near: float) -> float:
    if length > FAR:
        return near / math.sqrt(FAR * length)
    return near / length if length > near else 1.0
