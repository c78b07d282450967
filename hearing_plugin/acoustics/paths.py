"""The way from each source to the listener: the shortest, with a shut door counted as a detour.

One search spreads out from the listener and serves all the sources, however they move. It stops
when no source can be reached more cheaply, and leaves out those in plain sight or sealed off.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.acoustics.bends import LISTENER, distance, measure
from hearing_plugin.acoustics.calls import helper, inline_helper
from hearing_plugin.acoustics.frontier import Frontier, new_frontier, offer, take
from hearing_plugin.acoustics.sightlines import Sightlines, is_tangent, point
from hearing_plugin.acoustics.view import AT_THE_EYE, glimpse
from hearing_plugin.acoustics.walls import SOLID, Point, Walls, opacity_between
from playsense_jit import kernel

DETOUR_PER_OPACITY = 1000.0
"""Sound is heard through a door (two faces) once the open way round is 2,000 units longer."""

ON_A_WALL = 0.25
"""A source this little behind a line is taken to be on it: a door's sound is put there, rounded."""

PATH = np.dtype(
    [
        ("cost", "f8"),  # Its length, plus the detours that its doors count as.
        ("length", "f8"),
        ("bend", "f8"),  # The sum of its turns, in degrees.
        ("opacity", "f8"),  # Of all that it passes through.
        ("direction", "f8"),  # From the listener to where the sound comes from, on the map.
        ("first_corner", "i8"),
    ]
)


FIRST_LEGS = 32
"""Room for this many corners in sight of a source is usually enough."""

# The legs that end at one corner are a chain. Each is known by its place in the flattened table.
_LEG = np.dtype([("corner", "i8"), ("cost", "f8"), ("next", "i8")])
_NONE = -1


class Search(NamedTuple):
    """The latest search's findings, and what the next can use again."""

    cost: NDArray[np.float64]  # (corners,): of the way to the listener.
    onward: NDArray[np.intp]  # (corners,): the next corner on that way, or LISTENER.
    frontier: Frontier
    is_reached: NDArray[np.bool_]  # By region.
    first_leg: NDArray[np.intp]  # (corners,)
    legs: NDArray[Any]  # (sources, some): to the corners where each one's path may first bend.
    leg_count: NDArray[np.intp]  # (sources,)
    traced_from: NDArray[np.float64]  # (sources, 2): where the source was then.


def new_search(sources: int, sightlines: Sightlines, legs: int) -> Search:
    """Return a search that has traced nothing yet, with room for so many legs from each source."""
    corners = len(sightlines.region)
    return Search(
        cost=np.empty(corners),
        onward=np.empty(corners, np.intp),
        frontier=new_frontier(corners),
        is_reached=np.empty(corners, np.bool_),
        first_leg=np.empty(corners, np.intp),
        legs=np.empty((sources, legs), _LEG),
        leg_count=np.zeros(sources, np.intp),
        traced_from=np.full((sources, 2), np.nan),
    )


@kernel()
def find_paths(
    walls: Walls,
    sightlines: Sightlines,
    search: Search,
    listener: Point,
    sources: NDArray[np.float64],
    paths: NDArray[Any],
) -> bool:
    """Fill `paths`, an array of PATH. A sealed source gets the straight line, and SOLID.

    A source whose x is NaN is where the listener is.

    Returns:
        Whether it could. If not, it needs a search with room for more legs.
    """
    hidden, count = np.empty(len(paths), np.intp), 0
    for source in range(len(paths)):
        at = _place(sources, source, listener)
        opacity = _opacity_to_source(walls, listener, at)
        paths[source].cost = distance(listener, at) + DETOUR_PER_OPACITY * opacity
        paths[source].first_corner = LISTENER
        if opacity > 0:
            if not _trace_legs(walls, sightlines, search, source, at):
                return False
            hidden[count] = source
            count += 1
    if count:
        size = _begin(walls, sightlines, search, listener)
        count = _chain_legs(sightlines, search, hidden[:count])
        _spread(sightlines, search, size, hidden[:count], paths)
    route = np.empty(len(search.cost), np.intp)
    for source in range(len(paths)):
        path, at = paths[source], _place(sources, source, listener)
        measure(path, sightlines.corners.waypoint, search.onward, at, listener, route)
        path.opacity = max(0.0, path.cost - path.length) / DETOUR_PER_OPACITY
    return True


@helper
def _place(sources: NDArray[np.float64], source: int, listener: Point) -> Point:
    return listener if math.isnan(sources[source, 0]) else point(sources, source)


@inline_helper
def _opacity_to_source(walls: Walls, start: Point, source: Point) -> float:
    share = 1 - ON_A_WALL / max(ON_A_WALL, distance(start, source))
    x, y = start[0] + share * (source[0] - start[0]), start[1] + share * (source[1] - start[1])
    return opacity_between(walls, start, (x, y))


@helper
def _trace_legs(
    walls: Walls, sightlines: Sightlines, search: Search, source: int, at: Point
) -> bool:
    """Bring the legs of a source up to date. Return whether there is room for them."""
    if at == point(search.traced_from, source):
        return True
    count, lookout = 0, sightlines.lookout
    for corner in lookout.glimpsed[: glimpse(walls, lookout, at, ON_A_WALL)]:
        there = point(sightlines.corners.waypoint, corner)
        if not is_tangent(sightlines.corners, corner, at):
            continue
        opacity = _opacity_to_source(walls, there, at)
        if opacity != SOLID:
            if count == search.legs.shape[1]:
                return False
            leg = search.legs[source, count]
            leg.corner, leg.cost = corner, distance(there, at) + DETOUR_PER_OPACITY * opacity
            count += 1
    search.leg_count[source] = count
    search.traced_from[source, 0], search.traced_from[source, 1] = at
    return True


@helper
def _begin(walls: Walls, sightlines: Sightlines, search: Search, listener: Point) -> int:
    """Put the corners that the listener sees past in the frontier. Return how many there are."""
    search.cost[:], search.is_reached[:], search.first_leg[:] = SOLID, False, _NONE
    size, lookout = 0, sightlines.lookout
    for corner in lookout.glimpsed[: glimpse(walls, lookout, listener, AT_THE_EYE)]:
        if is_tangent(sightlines.corners, corner, listener):
            there = point(sightlines.corners.waypoint, corner)
            opacity = opacity_between(walls, listener, there)
            if opacity != SOLID:
                cost = distance(listener, there) + DETOUR_PER_OPACITY * opacity
                search.cost[corner], search.onward[corner] = cost, LISTENER
                search.is_reached[sightlines.region[corner]] = True
                size = offer(search.frontier, size, corner, cost)
    return size


@helper
def _chain_legs(sightlines: Sightlines, search: Search, hidden: NDArray[np.intp]) -> int:
    """Chain the legs in reach. Move the sources that have any to the front, and count them."""
    count = 0
    for source in hidden:
        is_in_reach = False
        for nth in range(search.leg_count[source]):
            leg = search.legs[source, nth]
            if search.is_reached[sightlines.region[leg.corner]]:
                leg.next, is_in_reach = search.first_leg[leg.corner], True
                search.first_leg[leg.corner] = source * search.legs.shape[1] + nth
        hidden[count] = source
        count += is_in_reach
    return count


@helper
def _spread(
    sightlines: Sightlines, search: Search, size: int, wanted: NDArray[np.intp], paths: NDArray[Any]
) -> None:
    """Dijkstra's search, from the corners that the listener sees to those that sources do."""
    cost, (_, _, _, start, neighbours, lengths, opacities) = search.cost, sightlines
    while size:
        corner, size = take(search.frontier, size), size - 1
        so_far, link = cost[corner], search.first_leg[corner]
        while link != _NONE:
            source, nth = divmod(link, search.legs.shape[1])
            path, leg = paths[source], search.legs[source, nth]
            if so_far + leg.cost < path.cost:
                path.cost, path.first_corner = so_far + leg.cost, corner
            link = leg.next
        here = point(sightlines.corners.waypoint, corner)
        for source in wanted:
            if so_far + distance(here, point(search.traced_from, source)) < paths[source].cost:
                break
        else:
            continue  # No source could gain by a way through this corner.
        for slot in range(np.uintp(start[corner]), np.uintp(start[corner + 1])):
            neighbour = neighbours[slot]
            total = so_far + lengths[slot] + DETOUR_PER_OPACITY * opacities[slot]
            if total < cost[np.uintp(neighbour)]:
                cost[neighbour], search.onward[neighbour] = total, corner
                size = offer(search.frontier, size, neighbour, total)
