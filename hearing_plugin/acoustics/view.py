"""Which corners may be in sight of a point, at a cost that follows the view and not the map.

Each quarter of the view is swept outward through the walls' grid, a column of cells at a time. It
begins as one beam, from slope -1 to 1, and each wall that it meets cuts its shadow out.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.acoustics.calls import helper, inline_helper
from hearing_plugin.acoustics.walls import SOLID, Point, Walls, cell_along

AT_THE_EYE = 1e-6

_MOST_BEAMS = 64  # Then a shadow that would split one is ignored, which costs only time.
_SLACK = 0.02  # Against rounding, and for the corners that lie just outside the grid.


class Lookout(NamedTuple):
    """Points, listed by the cells of the walls' grid, and the room in which to look for them."""

    points: NDArray[np.float64]  # (n, 2)
    cell_start: NDArray[np.intp]
    cell_points: NDArray[np.intp]
    glimpsed: NDArray[np.intp]  # (n,)
    beams: NDArray[np.float64]  # Each one's lowest and highest slope, in rising order.
    cells: NDArray[np.intp]


class _Quarter(NamedTuple):
    eye: Point
    axis: int  # 0 looks along x, and 1 along y.
    sign: int


def index_points(walls: Walls, points: NDArray[np.float64]) -> Lookout:
    """Make points (n, 2) ready for `glimpse`."""
    columns, rows = walls.shape
    places = np.clip((points - walls.origin) // walls.cell_size, 0, (columns - 1, rows - 1))
    cell = places.astype(np.intp) @ (1, columns)
    order = np.argsort(cell)
    start = np.searchsorted(cell[order], np.arange(columns * rows + 1))
    room = np.empty((_MOST_BEAMS, 2)), np.empty(max(columns, rows), np.intp)
    return Lookout(points, start, order, np.empty_like(order), *room)


@helper
def glimpse(walls: Walls, lookout: Lookout, eye: Point, clear_for: float) -> int:
    """List in `lookout.glimpsed` each point that no SOLID line hides, and a few that one does.

    Lines hide nothing within `clear_for` of the eye. Return how many points there are.
    """
    found = 0
    for side in range(4):
        axis, sign = side % 2, 1 if side < 2 else -1
        quarter, origin = _Quarter(eye, axis, sign), walls.origin[axis]
        column = cell_along(eye[axis] - origin, walls.cell_size, walls.shape[axis])
        lookout.beams[0, 0], lookout.beams[0, 1] = -1.0, 1.0
        beams, near = 1, 0.0
        while beams and 0 <= column < walls.shape[axis]:
            far = sign * (origin + (column + (sign > 0)) * walls.cell_size - eye[axis])
            count = _cells_in_beams(walls, lookout, quarter, beams, column, (near, far + _SLACK))
            cells = lookout.cells[:count]
            for cell in cells:
                found = _gather(lookout, quarter, beams, cell, found)
            for cell in cells:
                for line in walls.cell_lines[walls.cell_start[cell] : walls.cell_start[cell + 1]]:
                    if walls.opacity[line] == SOLID:
                        low, high = _shadow(walls, line, quarter, clear_for, far)
                        beams = _cut(lookout.beams, beams, low, high)
            column, near = column + sign, far
    return found


@inline_helper
def _cells_in_beams(
    walls: Walls, lookout: Lookout, quarter: _Quarter, beams: int, column: int, depths: Point
) -> int:
    """List in `lookout.cells` those of a column that the beams touch. Return their count."""
    across, (near, far) = 1 - quarter.axis, depths
    level, rows = quarter.eye[across] - walls.origin[across], walls.shape[across]
    count = unlisted = 0
    for beam in range(beams):
        low, high = lookout.beams[beam, 0], lookout.beams[beam, 1]
        first = cell_along(level + min(low * near, low * far) - _SLACK, walls.cell_size, rows)
        last = cell_along(level + max(high * near, high * far) + _SLACK, walls.cell_size, rows)
        for row in range(max(first, unlisted), last + 1):
            x, y = (column, row) if across else (row, column)
            lookout.cells[count] = y * walls.shape[0] + x
            count, unlisted = count + 1, row + 1
    return count


@inline_helper
def _gather(lookout: Lookout, quarter: _Quarter, beams: int, cell: int, found: int) -> int:
    """Add the points of a cell that are in a beam to those glimpsed. Return their new count."""
    for index in lookout.cell_points[lookout.cell_start[cell] : lookout.cell_start[cell + 1]]:
        depth, offset = _as_seen(quarter, lookout.points[index, 0], lookout.points[index, 1])
        # The diagonals belong to the quarters along x, so that no point is found twice.
        if abs(offset) < depth or (abs(offset) == depth > 0 and quarter.axis == 0):
            slope = offset / depth
            for beam in range(beams):
                if lookout.beams[beam, 0] <= slope <= lookout.beams[beam, 1]:
                    lookout.glimpsed[found] = index
                    found += 1
                    break
    return found


@inline_helper
def _shadow(walls: Walls, line: int, quarter: _Quarter, near: float, far: float) -> Point:
    """Return the lowest and highest slope of the part of a line that lies between two depths."""
    one = _as_seen(quarter, walls.lines[line, 0], walls.lines[line, 1])
    other = _as_seen(quarter, walls.lines[line, 2], walls.lines[line, 3])
    (nearer, start), (further, end) = (one, other) if one[0] < other[0] else (other, one)
    if further < near or nearer > far or far < near:
        return SOLID, SOLID
    lean = (end - start) / (further - nearer)
    first = start / nearer if nearer >= near else (start + lean * (near - nearer)) / near
    last = end / further if further <= far else (start + lean * (far - nearer)) / far
    return min(first, last), max(first, last)


@inline_helper
def _cut(beams: NDArray[np.float64], count: int, low: float, high: float) -> int:
    """Take a shadow out of the first `count` beams. Return how many there are then."""
    kept = 0
    for beam in range(count):
        start, stop = beams[beam, 0], beams[beam, 1]
        if start < low < high < stop and count < len(beams):
            for later in range(count, beam, -1):
                beams[later, 0], beams[later, 1] = beams[later - 1, 0], beams[later - 1, 1]
            beams[beam, 1], beams[beam + 1, 0] = low, high
            return count + 1
        if low <= start:
            start = max(start, high)
        elif high >= stop:
            stop = min(stop, low)
        if start < stop:
            beams[kept, 0], beams[kept, 1] = start, stop
            kept += 1
    return kept


@inline_helper
def _as_seen(quarter: _Quarter, x: float, y: float) -> Point:
    """Return how far ahead of the eye a point is, and how far to its side."""
    x, y = x - quarter.eye[0], y - quarter.eye[1]
    return (quarter.sign * y, x) if quarter.axis else (quarter.sign * x, y)
