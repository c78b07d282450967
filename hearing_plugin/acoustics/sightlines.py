"""The graph of straight lines from corner to corner, on which every shortest path runs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.acoustics.calls import helper
from hearing_plugin.acoustics.corners import Corners, find_corners
from hearing_plugin.acoustics.walls import SOLID, Point, Walls, crossing, opacity_between
from playsense_jit import kernel


class Sightlines(NamedTuple):
    """Corner c sees neighbour[start[c] : start[c + 1]], through doors of the given opacity."""

    corners: Corners
    start: NDArray[np.intp]
    neighbour: NDArray[np.intp]
    opacity: NDArray[np.float64]


def connect_corners(walls: Walls, are_one_sided: bool) -> Sightlines:
    """Return the sightlines of a floor plan. They run through doors, which may open."""
    is_wall = walls.opacity == SOLID
    corners = find_corners(walls.lines, is_wall & are_one_sided, is_wall, walls.opacity > 0)
    one, other, opacity = _visible_pairs(walls, corners).T
    corner = np.concatenate([one, other]).astype(np.intp)
    order = np.argsort(corner, kind="stable")
    return Sightlines(
        corners,
        np.searchsorted(corner[order], np.arange(len(corners.tip) + 1)),
        np.concatenate([other, one]).astype(np.intp)[order],
        np.tile(opacity, 2)[order],
    )


@kernel()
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


@helper
def point(points: NDArray[np.float64], index: int) -> Point:
    """Return one row of an (n, 2) array."""
    return points[index, 0], points[index, 1]


@kernel()
def _visible_pairs(walls: Walls, corners: Corners) -> NDArray[np.float64]:
    """Return rows of two corners and the opacity between them."""
    found = []
    for one in range(len(corners.tip)):
        for other in range(one):
            tip, other_tip = point(corners.tip, one), point(corners.tip, other)
            if is_tangent(corners, one, other_tip) and is_tangent(corners, other, tip):
                ends = point(corners.waypoint, one), point(corners.waypoint, other)
                opacity = opacity_between(walls, *ends)
                if opacity != SOLID:
                    found.append((one, other, opacity))
    table = np.empty((len(found), 3))
    for row in range(len(found)):
        table[row, 0], table[row, 1], table[row, 2] = found[row]
    return table


@helper
def is_tangent(corners: Corners, corner: int, start: Point) -> bool:
    """Whether the line from `start` brushes past the corner, as a taut path does."""
    dx, dy = start[0] - corners.tip[corner, 0], start[1] - corners.tip[corner, 1]
    first = dx * corners.first_side[corner, 1] - dy * corners.first_side[corner, 0]
    second = dx * corners.second_side[corner, 1] - dy * corners.second_side[corner, 0]
    return bool(first * second >= -1e-9 * (dx * dx + dy * dy))
