"""The way from each source to the listener: the shortest, with a shut door counted as a detour."""

import heapq
import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from hearing_plugin.acoustics.sightlines import Sightlines, point
from hearing_plugin.acoustics.walls import SOLID, Point, Walls, opacity_between

DETOUR_PER_OPACITY = 1000.0
"""Sound is heard through a door (two faces) once the open way round is 2,000 units longer."""

INTO_THE_OPENING = 32.0
"""Sound that bends fills an opening, so it seems to come from this far off the corner."""
FULL_SHADOW_DEGREES = 30.0

SOURCE = -1
"""Stands for the source where a corner's index is expected."""

PATH = np.dtype(
    [
        ("length", "f8"),
        ("bend", "f8"),  # The sum of its turns, in degrees.
        ("opacity", "f8"),  # Of all that it passes through.
        ("direction", "f8"),  # From the listener to where the sound comes from, on the map.
        ("last_corner", "i8"),
    ]
)


class Spread(NamedTuple):
    """How the sound of each source reaches each corner. It holds wherever the listener is."""

    source: NDArray[np.float64]  # (sources, 2)
    cost: NDArray[np.float64]  # (sources, corners), infinite where it never arrives.
    previous: NDArray[np.intp]  # (sources, corners): the corner before, or SOURCE.


def spread_from(sources: NDArray[np.float64], walls: Walls, sightlines: Sightlines) -> Spread:
    """Return the cheapest way from each of the sources (n, 2) to every corner."""
    shape = len(sources), len(sightlines.waypoint)
    spread = Spread(sources, np.empty(shape), np.full(shape, SOURCE, np.intp))
    for source, cost, previous in zip(*spread, strict=True):
        _dijkstra(walls, sightlines, (source[0], source[1]), cost, previous)
    return spread


@njit(cache=True)
def find_paths(
    walls: Walls, sightlines: Sightlines, spread: Spread, listener: Point, paths: NDArray[Any]
) -> None:
    """Fill `paths`, an array of PATH. A sealed source gets the straight line, and SOLID."""
    # The last leg from a corner is the same for all sources. It is traced when first needed.
    last_leg = np.full(len(sightlines.waypoint), np.nan)
    for source in range(len(paths)):
        best = _cost(walls, listener, point(spread.source, source))
        last_corner = SOURCE
        for corner in range(len(last_leg)):
            so_far = spread.cost[source, corner]
            waypoint = point(sightlines.waypoint, corner)
            if so_far < best and so_far + _distance(listener, waypoint) < best:
                if math.isnan(last_leg[corner]):
                    last_leg[corner] = _cost(walls, listener, waypoint)
                if so_far + last_leg[corner] < best:
                    best, last_corner = so_far + last_leg[corner], corner

        path = paths[source]
        path.last_corner = last_corner
        _measure(path, sightlines, spread, source, listener)
        path.opacity = max(0.0, best - path.length) / DETOUR_PER_OPACITY


@njit(cache=True)
def _measure(path: Any, sightlines: Sightlines, spread: Spread, source: int, here: Point) -> None:
    """Walk a path back from the listener, and note its length, bend and direction."""
    path.length = path.bend = heading = 0.0
    corner = path.last_corner
    while True:
        at_source = corner == SOURCE
        there = point(spread.source, source) if at_source else point(sightlines.waypoint, corner)
        direction = math.degrees(math.atan2(there[1] - here[1], there[0] - here[0]))
        if corner == path.last_corner:
            path.direction = direction
        else:
            _turn(path, shortest_turn(direction - heading))
        path.length += _distance(here, there)
        if at_source:
            return
        here, heading, corner = there, direction, spread.previous[source, corner]


@njit(cache=True)
def _turn(path: Any, degrees: float) -> None:
    """Add a turn, and move the direction off its corner into the opening beside it.

    Only the first degrees of bending move it, at whichever corners they fall. So the direction
    does not jump as the listener walks out of one corner's shadow and into the next one's.
    """
    share = min(abs(degrees), max(0.0, FULL_SHADOW_DEGREES - path.bend)) / FULL_SHADOW_DEGREES
    offset = math.degrees(math.atan2(INTO_THE_OPENING, path.length))
    path.direction -= math.copysign(share * offset, degrees)
    path.bend += abs(degrees)


@njit(cache=True)
def _dijkstra(
    walls: Walls,
    sightlines: Sightlines,
    source: Point,
    cost: NDArray[np.float64],
    previous: NDArray[np.intp],
) -> None:
    for corner in range(len(cost)):
        cost[corner] = _cost(walls, point(sightlines.waypoint, corner), source)
    frontier = [(cost[corner], corner) for corner in range(len(cost)) if cost[corner] != SOLID]
    heapq.heapify(frontier)
    while frontier:
        so_far, corner = heapq.heappop(frontier)
        if so_far > cost[corner]:
            continue
        here = point(sightlines.waypoint, corner)
        for slot in range(sightlines.start[corner], sightlines.start[corner + 1]):
            neighbour = sightlines.neighbour[slot]
            length = _distance(here, point(sightlines.waypoint, neighbour))
            total = so_far + length + DETOUR_PER_OPACITY * sightlines.opacity[slot]
            if total < cost[neighbour]:
                cost[neighbour], previous[neighbour] = total, corner
                heapq.heappush(frontier, (total, neighbour))


@njit(cache=True)
def shortest_turn(degrees: float) -> float:
    """Return the same angle between -180 and 180."""
    return (degrees + 180) % 360 - 180


@njit(cache=True)
def _cost(walls: Walls, start: Point, end: Point) -> float:
    return _distance(start, end) + DETOUR_PER_OPACITY * opacity_between(walls, start, end)


@njit(cache=True)
def _distance(start: Point, end: Point) -> float:
    return math.sqrt((end[0] - start[0]) ** 2 + (end[1] - start[1]) ** 2)
