"""How long the room round the listener rings, from its size as rays find it."""

import math

from numba import njit

from hearing_plugin.acoustics.propagation import SPEED_OF_SOUND, UNITS_PER_METRE
from hearing_plugin.acoustics.walls import Point, Walls, trace

ABSORPTION = 0.3
"""The share of its energy that sound loses at any wall, floor or ceiling."""
RAYS = 24
REACH = 8192.0  # A ray that meets nothing within this has left for the open air.
SHORTEST_SECONDS = 0.001

_SABINE = 24 * math.log(10) / SPEED_OF_SOUND / UNITS_PER_METRE
# Maps favour round angles, and a ray should not run along a wall.
_DIRECTIONS = tuple(
    (math.cos(angle), math.sin(angle))
    for angle in ((ray + 0.37) * math.tau / RAYS for ray in range(RAYS))
)


@njit(cache=True, error_model="numpy")
def reverberation_time(walls: Walls, listener: Point) -> float:
    """Return the seconds in which an echo loses 60 dB, by Sabine's formula.

    The floor is the polygon of the rays' ends, and the height is the mean of the walls' there.
    """
    area = perimeter = height = hits = 0.0
    first_x = first_y = last_x = last_y = 0.0
    for ray in range(RAYS):
        east, north = _DIRECTIONS[ray]
        end = listener[0] + REACH * east, listener[1] + REACH * north
        _, line, share = trace(walls, listener, end, 1.0)
        x, y = share * REACH * east, share * REACH * north
        if line >= 0:
            height += walls.height[line]
            hits += 1
        if ray == 0:
            first_x, first_y = x, y
        else:
            area += (last_x * y - last_y * x) / 2
            perimeter += math.sqrt((x - last_x) ** 2 + (y - last_y) ** 2)
        last_x, last_y = x, y
    area += (last_x * first_y - last_y * first_x) / 2
    perimeter += math.sqrt((first_x - last_x) ** 2 + (first_y - last_y) ** 2)
    if area * height <= 0:
        return SHORTEST_SECONDS

    volume_per_surface = 1 / (2 * hits / height + perimeter / area)
    enclosed = hits / RAYS
    return max(SHORTEST_SECONDS, enclosed**2 * _SABINE * volume_per_surface / ABSORPTION)
