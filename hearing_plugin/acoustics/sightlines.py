"""The graph of straight lines from corner to corner, on which every shortest path runs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.acoustics.calls import helper, inline_helper
from hearing_plugin.acoustics.corners import Corners, find_corners
from hearing_plugin.acoustics.view import AT_THE_EYE, Lookout, glimpse, index_points
from hearing_plugin.acoustics.walls import SOLID, Point, Walls, crossing, opacity_between
from hearing_plugin.errors import HearingError
from playsense_jit import kernel

MAX_SIGHTLINES = 2**22
"""The most that are traced. Among scattered pillars they grow as the square of the corners."""

_SAMPLED = 128
_USUAL_TRACE = 256  # A trace takes about as long as it does to pass over this many corners.


class Sightlines(NamedTuple):
    """Corner c sees neighbour[start[c] : start[c + 1]], through doors of the given opacity."""

    corners: Corners
    lookout: Lookout  # For their waypoints.
    region: NDArray[np.intp]  # (corners,): the same for all those that sightlines join.
    start: NDArray[np.intp]
    neighbour: NDArray[np.intp]
    length: NDArray[np.float64]
    opacity: NDArray[np.float64]


def connect_corners(walls: Walls, are_one_sided: bool) -> Sightlines:
    """Return the sightlines of a floor plan. They run through doors, which may open."""
    is_wall = walls.opacity == SOLID
    corners = find_corners(walls.lines, is_wall & are_one_sided, is_wall, walls.opacity > 0)
    lookout = index_points(walls, corners.waypoint)
    table = _pairs_within_the_limit(walls, corners, lookout)
    pairs = table[:, :2].astype(np.intp)
    order = np.argsort(pairs.ravel(), kind="stable")
    corner, neighbour = pairs.ravel()[order], pairs[:, ::-1].ravel()[order]
    return Sightlines(
        corners,
        lookout,
        _regions(pairs, len(corners.tip)),
        np.searchsorted(corner, np.arange(len(corners.tip) + 1)),
        neighbour,
        np.hypot(*(corners.waypoint[corner] - corners.waypoint[neighbour]).T),
        table[order // 2, 2],
    )


def _pairs_within_the_limit(
    walls: Walls, corners: Corners, lookout: Lookout
) -> NDArray[np.float64]:
    """Try a sample of the corners first, so that a plan far beyond the limit is refused quickly."""
    trace_effort = max(_USUAL_TRACE, int(np.diff(walls.cell_start).max()))
    for stride in (_SAMPLED, 1) if len(corners.tip) > _SAMPLED else (1,):
        effort = MAX_SIGHTLINES * _USUAL_TRACE // stride
        table = _visible_pairs(walls, corners, lookout, stride, (trace_effort, effort))
        if table is None:
            raise HearingError(
                f"These walls are too intricate: over {MAX_SIGHTLINES} pairs of corners may see "
                "each other, or lines crowd in one spot.\nGive simpler ones, with walls=."
            )
    assert table is not None
    return table


@helper
def refresh(sightlines: Sightlines, walls: Walls, changed: NDArray[np.intp]) -> None:
    """Update the sightlines that cross the given lines, whose opacity has changed."""
    waypoints = sightlines.corners.waypoint
    for corner in range(len(waypoints)):
        here = point(waypoints, corner)
        for slot in range(sightlines.start[corner], sightlines.start[corner + 1]):
            there = point(waypoints, sightlines.neighbour[slot])
            for line in changed:
                if 0 <= crossing(walls, line, here, there) <= 1:
                    sightlines.opacity[slot] = opacity_between(walls, here, there)
                    break


@inline_helper
def point(points: NDArray[np.float64], index: int) -> Point:
    """Return one row of an (n, 2) array."""
    return points[index, 0], points[index, 1]


@kernel()
def _visible_pairs(
    walls: Walls, corners: Corners, lookout: Lookout, stride: int, efforts: tuple[int, int]
) -> NDArray[np.float64] | None:
    """Return rows of two corners and the opacity between them, or None if that takes too long."""
    trace_effort, effort_left = efforts
    found = []
    for one in range(stride // 2, len(corners.tip), stride):
        tip, here = point(corners.tip, one), point(corners.waypoint, one)
        for other in lookout.glimpsed[: glimpse(walls, lookout, here, AT_THE_EYE)]:
            effort_left -= 1
            if effort_left < 0:
                return None
            other_tip = point(corners.tip, other)
            if other < one and is_tangent(corners, one, other_tip):
                if not is_tangent(corners, other, tip):
                    continue
                effort_left -= trace_effort
                opacity = opacity_between(walls, here, point(corners.waypoint, other))
                if opacity != SOLID:
                    found.append((one, other, opacity))
    table = np.empty((len(found), 3))
    for row in range(len(found)):
        table[row, 0], table[row, 1], table[row, 2] = found[row]
    return table


@kernel()
def _regions(pairs: NDArray[np.intp], corners: int) -> NDArray[np.intp]:
    """Return for each corner one that stands for all those joined to it, by union and find."""
    parent = np.arange(corners)
    for row in range(len(pairs)):
        parent[_root(parent, pairs[row, 0])] = _root(parent, pairs[row, 1])
    for corner in range(corners):
        parent[corner] = _root(parent, corner)
    return parent


@helper
def _root(parent: NDArray[np.intp], corner: int) -> int:
    while parent[corner] != corner:
        parent[corner] = parent[parent[corner]]
        corner = parent[corner]
    return corner


@inline_helper
def is_tangent(corners: Corners, corner: int, start: Point) -> bool:
    """Whether the line from `start` brushes past the corner, as a taut path does."""
    dx, dy = start[0] - corners.tip[corner, 0], start[1] - corners.tip[corner, 1]
    first = dx * corners.first_side[corner, 1] - dy * corners.first_side[corner, 0]
    second = dx * corners.second_side[corner, 1] - dy * corners.second_side[corner, 0]
    return bool(first * second >= -1e-9 * (dx * dx + dy * dy))
