"""How long the room round the listener rings, from its size as rays find it."""

import math

from hearing_plugin.acoustics.propagation import travel_time
from hearing_plugin.acoustics.walls import Point, Walls, trace
from playsense_jit import kernel

ABSORPTION = 0.3
"""The share of its energy that sound loses at any wall, floor or ceiling."""
RAYS = 24
REACH = 8192.0  # A ray that meets nothing within this has left for the open air.
SHORTEST_SECONDS = 0.001

# Sound lingers along the length of a corridor or a low hall, beyond what Eyring's formula gives.
# This line is fitted to ray-traced rooms, against their longest ray over their mean free path.
_LINGERING, _LINGERING_PER_STRETCH, _MOST_STRETCH = 0.75, 0.145, 7.0

_REFLECTIONS_TO_LOSE_60_DB = math.log(1e-6) / math.log(1 - ABSORPTION)
# Maps favour round angles, and a ray should not run along a wall.
_DIRECTIONS = tuple(
    (math.cos(angle), math.sin(angle))
    for angle in ((ray + 0.37) * math.tau / RAYS for ray in range(RAYS))
)


@kernel(error_model="numpy")
def reverberation_time(walls: Walls, listener: Point) -> float:
    """Return the seconds in which an echo loses 60 dB, by Eyring's formula.

    The floor is the polygon of the rays' ends, and the height is the mean of the walls' there.
    """
    area = perimeter = height = hits = longest = 0.0
    first_x = first_y = last_x = last_y = 0.0
    for ray in range(RAYS):
        east, north = _DIRECTIONS[ray]
        end = listener[0] + REACH * east, listener[1] + REACH * north
        _, line, share = trace(walls, listener, end, 1.0)
        x, y = share * REACH * east, share * REACH * north
        if line >= 0:
            height += walls.height[line]
            hits += 1
            longest = max(longest, share * REACH)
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

    free_path = 4 / (2 * hits / height + perimeter / area)  # 4 times the volume over the surface.
    lingering = _LINGERING + _LINGERING_PER_STRETCH * min(longest / free_path, _MOST_STRETCH)
    seconds = travel_time(_REFLECTIONS_TO_LOSE_60_DB * free_path)
    return max(SHORTEST_SECONDS, seconds * lingering * (hits / RAYS) ** 2)
