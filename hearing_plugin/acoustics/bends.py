"""The shape of a path: how long it is, how far it bends, and where it seems to come from."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.acoustics.calls import helper
from hearing_plugin.acoustics.sightlines import point
from hearing_plugin.acoustics.walls import Point
from playsense_jit import kernel

INTO_THE_OPENING = 32.0
"""Sound that bends fills an opening, so it seems to come from this far off the corner."""
FULL_SHADOW_DEGREES = 30.0

LISTENER = -1
"""Stands for the listener where a corner's index is expected."""


@helper
def measure(
    path: Any,
    waypoints: NDArray[np.float64],
    onward: NDArray[np.intp],
    source: Point,
    here: Point,
    route: NDArray[np.intp],
) -> None:
    """Walk a PATH back from the listener, and note its length, bend and direction."""
    turns, corner = 0, path.first_corner
    while corner != LISTENER:
        route[turns], corner = corner, onward[corner]
        turns += 1
    path.length = path.bend = heading = 0.0
    for left in range(turns, -1, -1):
        there = point(waypoints, route[left - 1]) if left else source
        direction = math.degrees(math.atan2(there[1] - here[1], there[0] - here[0]))
        if left == turns:
            path.direction = direction
        else:
            _turn(path, shortest_turn(direction - heading))
        path.length += distance(here, there)
        here, heading = there, direction


@kernel()
def _turn(path: Any, degrees: float) -> None:
    """Add a turn, and move the direction off its corner into the opening beside it.

    Only the first degrees of bending move it, at whichever corners they fall. So the direction
    does not jump as the listener walks out of one corner's shadow and into the next one's.
    """
    share = min(abs(degrees), max(0.0, FULL_SHADOW_DEGREES - path.bend)) / FULL_SHADOW_DEGREES
    offset = math.degrees(math.atan2(INTO_THE_OPENING, path.length))
    path.direction -= math.copysign(share * offset, degrees)
    path.bend += abs(degrees)


@kernel()
def shortest_turn(degrees: float) -> float:
    """Return the same angle between -180 and 180."""
    return (degrees + 180) % 360 - 180


@kernel()
def distance(start: Point, end: Point) -> float:
    """Return the length of a straight line."""
    return math.sqrt((end[0] - start[0]) ** 2 + (end[1] - start[1]) ** 2)
