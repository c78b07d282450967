"""The way from each source to the listener: the shortest, with a shut door counted as a detour.

One search spreads out from the listener and serves all the sources, however they move. It stops
when no source can be reached more cheaply, and does not start if all are in plain sight.
"""

import heapq
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.acoustics.bends import LISTENER, distance, measure
from hearing_plugin.acoustics.calls import helper
from hearing_plugin.acoustics.corners import Corners
from hearing_plugin.acoustics.sightlines import Sightlines, is_tangent, point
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


class Search(NamedTuple):
    """The latest search's findings, and what the next can use again."""

    cost: NDArray[np.float64]  # (corners,): of the way to the listener.
    onward: NDArray[np.intp]  # (corners,): the next corner on that way, or LISTENER.
    first_leg: NDArray[np.float32]  # (sources, corners): the opacity between, NaN until traced.
    traced_from: NDArray[np.float64]  # (sources, 2): where the source was then.


def new_search(sources: int, sightlines: Sightlines) -> Search:
    """Return a search that has traced nothing yet."""
    corners = len(sightlines.corners.waypoint)
    legs, places = np.empty((sources, corners), np.float32), np.full((sources, 2), np.nan)
    return Search(np.empty(corners), np.empty(corners, np.intp), legs, places)


@kernel()
def find_paths(
    walls: Walls,
    sightlines: Sightlines,
    search: Search,
    listener: Point,
    sources: NDArray[np.float64],
    paths: NDArray[Any],
) -> None:
    """Fill `paths`, an array of PATH. A sealed source gets the straight line, and SOLID.

    A source whose x is NaN is where the listener is.
    """
    hidden, count = np.empty(len(paths), np.intp), 0
    for source in range(len(paths)):
        at = _place(sources, source, listener)
        opacity = _opacity_to_source(walls, listener, at)
        paths[source].cost = distance(listener, at) + DETOUR_PER_OPACITY * opacity
        paths[source].first_corner = LISTENER
        if opacity > 0:
            if at != point(search.traced_from, source):
                search.traced_from[source, 0], search.traced_from[source, 1] = at
                search.first_leg[source] = np.nan
            hidden[count] = source
            count += 1
    if count:
        _spread(walls, sightlines, search, listener, hidden[:count], paths)
    route = np.empty(len(search.cost), np.intp)
    for source in range(len(paths)):
        path, at = paths[source], _place(sources, source, listener)
        measure(path, sightlines.corners.waypoint, search.onward, at, listener, route)
        path.opacity = max(0.0, path.cost - path.length) / DETOUR_PER_OPACITY


@helper
def _place(sources: NDArray[np.float64], source: int, listener: Point) -> Point:
    return listener if math.isnan(sources[source, 0]) else point(sources, source)


@helper
def _opacity_to_source(walls: Walls, start: Point, source: Point) -> float:
    share = 1 - ON_A_WALL / max(ON_A_WALL, distance(start, source))
    x, y = start[0] + share * (source[0] - start[0]), start[1] + share * (source[1] - start[1])
    return opacity_between(walls, start, (x, y))


@kernel()
def _spread(
    walls: Walls,
    sightlines: Sightlines,
    search: Search,
    listener: Point,
    hidden: NDArray[np.intp],
    paths: NDArray[Any],
) -> None:
    """Dijkstra's search. A line from the listener is traced only when its turn comes."""
    corners, cost, onward = sightlines.corners, search.cost, search.onward
    waypoints, (_, start, neighbours, opacities) = corners.waypoint, sightlines
    cost[:] = SOLID
    frontier = [
        (distance(listener, point(waypoints, corner)), ~corner)
        for corner in range(len(cost))
        if is_tangent(corners, corner, listener)
    ]
    heapq.heapify(frontier)
    dearest = SOLID
    while frontier and frontier[0][0] < dearest:
        so_far, corner = heapq.heappop(frontier)
        if corner < 0:
            corner = ~corner
            opacity = opacity_between(walls, listener, point(waypoints, corner))
            total = so_far + DETOUR_PER_OPACITY * opacity
            if total < cost[corner]:
                cost[corner], onward[corner] = total, LISTENER
                heapq.heappush(frontier, (total, corner))
        elif so_far == cost[corner]:
            leads_on, dearest = _try_corner(walls, corners, search, corner, hidden, paths)
            if not leads_on:
                continue
            for slot in range(start[corner], start[corner + 1]):
                neighbour = neighbours[slot]
                length = distance(point(waypoints, corner), point(waypoints, neighbour))
                total = so_far + length + DETOUR_PER_OPACITY * opacities[slot]
                if total < cost[neighbour]:
                    cost[neighbour], onward[neighbour] = total, corner
                    heapq.heappush(frontier, (total, neighbour))


@helper
def _try_corner(
    walls: Walls,
    corners: Corners,
    search: Search,
    corner: int,
    hidden: NDArray[np.intp],
    paths: NDArray[Any],
) -> tuple[bool, float]:
    """Offer each source this corner. Return whether any might gain by it, and the dearest path."""
    here = point(corners.waypoint, corner)
    leads_on, dearest = False, 0.0
    for source in hidden:
        path, at = paths[source], point(search.traced_from, source)
        at_best = search.cost[corner] + distance(here, at)
        if at_best < path.cost:
            leads_on = True
            if math.isnan(search.first_leg[source, corner]):
                is_taut = is_tangent(corners, corner, at)
                opacity = _opacity_to_source(walls, here, at) if is_taut else SOLID
                search.first_leg[source, corner] = opacity
            total = at_best + DETOUR_PER_OPACITY * search.first_leg[source, corner]
            if total < path.cost:
                path.cost, path.first_corner = total, corner
        dearest = max(dearest, path.cost)
    return leads_on, dearest
