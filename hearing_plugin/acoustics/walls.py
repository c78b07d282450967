"""The lines of a floor plan, in a grid, and what a straight line between two points crosses."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.acoustics.calls import helper, inline_helper

Point = tuple[float, float]

SOLID = math.inf
"""The opacity of a wall. An opening has 0, and one face of a shut door has 1."""

MAX_WALLS = 2**16

_JUST_SHORT = 1 - 1e-9
_MOST_LISTED = 16 * MAX_WALLS


class Walls(NamedTuple):
    """Lines, listed by the square cells that they touch. The outer cells reach to infinity."""

    lines: NDArray[np.float64]  # (n, 4): x1, y1, x2, y2
    opacity: NDArray[np.float64]  # (n,)
    height: NDArray[np.float64]  # (n,): from floor to ceiling, in the room beside each.
    origin: Point
    cell_size: float
    shape: tuple[int, int]  # columns, rows
    cell_start: NDArray[np.intp]  # Cell c holds cell_lines[cell_start[c] : cell_start[c + 1]].
    cell_lines: NDArray[np.intp]


def index_walls(
    lines: NDArray[np.float64], opacity: NDArray[np.float64], height: NDArray[np.float64]
) -> Walls:
    """Put lines (n, 4) in a grid of about one cell for each."""
    ends = lines.reshape(-1, 2) if len(lines) else np.zeros((1, 2))
    origin, extent = ends.min(axis=0), np.ptp(ends, axis=0) + 1
    cell_size = max(64.0, math.sqrt(extent.prod() / len(ends) * 2))
    # Long slanting lines would each be listed in most cells of a fine grid.
    while (np.abs(lines[:, 2:] - lines[:, :2]) / cell_size + 1).prod(axis=1).sum() > _MOST_LISTED:
        cell_size *= 2
    columns, rows = np.ceil(extent / cell_size).astype(int).tolist()

    # A line is listed in each cell of its bounding box, padded against rounding.
    first = (np.minimum(lines[:, :2], lines[:, 2:]) - origin - 0.01) // cell_size
    last = (np.maximum(lines[:, :2], lines[:, 2:]) - origin + 0.01) // cell_size
    first = np.maximum(first, 0).astype(np.intp)
    across, up = (last.astype(np.intp) - first + 1).T
    counts = across * up
    line = np.repeat(np.arange(len(lines)), counts)
    nth = np.arange(len(line)) - (np.cumsum(counts) - counts)[line]
    cell = (first[line, 1] + nth // across[line]) * columns + first[line, 0] + nth % across[line]

    order = np.argsort(cell, kind="stable")
    cell_start = np.searchsorted(cell[order], np.arange(columns * rows + 1))
    x, y = origin.tolist()
    return Walls(
        lines, opacity, height, (x, y), cell_size, (columns, rows), cell_start, line[order]
    )


@inline_helper
def opacity_between(walls: Walls, start: Point, end: Point) -> float:
    """Return the summed opacity of the lines that the segment from `start` to `end` crosses.

    A line that `end` lies on is not crossed.
    """
    return trace(walls, start, end, SOLID)[0]


@helper
def trace(walls: Walls, start: Point, end: Point, enough: float) -> tuple[float, int, float]:
    """Go from `start` toward `end`, until a line is crossed whose opacity is `enough`.

    Returns:
        The summed opacity so far; that line, or -1; and the share of the way at which it lies.
    """
    x, y = walls.origin
    column, column_step, next_column, per_column = _along_axis(
        start[0] - x, end[0] - x, walls.cell_size, walls.shape[0]
    )
    row, row_step, next_row, per_row = _along_axis(
        start[1] - y, end[1] - y, walls.cell_size, walls.shape[1]
    )
    total = entered = 0.0
    nearest, reached = -1, 1.0
    while entered < _JUST_SHORT:
        if not 0 <= column + column_step < walls.shape[0]:
            next_column = math.inf
        if not 0 <= row + row_step < walls.shape[1]:
            next_row = math.inf
        left = min(next_column, next_row, _JUST_SHORT)
        cell = row * walls.shape[0] + column
        for slot in range(walls.cell_start[cell], walls.cell_start[cell + 1]):
            line = walls.cell_lines[slot]
            opacity = walls.opacity[line]
            if opacity == 0:
                continue
            share = crossing(walls, line, start, end)
            if entered <= share < left:  # It is listed in several cells, and counts in one.
                total += opacity
                if opacity >= enough and share < reached:
                    nearest, reached = line, share
        if nearest >= 0:
            break
        entered = left
        if next_column < next_row:
            column += column_step
            next_column += per_column
        else:
            row += row_step
            next_row += per_row
    return total, nearest, reached


@inline_helper
def crossing(walls: Walls, line: int, start: Point, end: Point) -> float:
    """Return where the ray through `start` (0) and `end` (1) meets a line, or infinity."""
    dx, dy = end[0] - start[0], end[1] - start[1]
    x1, y1 = walls.lines[line, 0] - start[0], walls.lines[line, 1] - start[1]
    x2, y2 = walls.lines[line, 2] - start[0], walls.lines[line, 3] - start[1]
    side1, side2 = dx * y1 - dy * x1, dx * y2 - dy * x2
    # An end that lies on the ray is put on one side of it, so no joint between lines leaks.
    if (side1 > 0) == (side2 > 0):
        return math.inf
    return float((x1 * y2 - y1 * x2) / (side2 - side1))


@inline_helper
def cell_along(offset: float, cell_size: float, cells: int) -> int:
    """Return the column or the row that is so far from the grid's origin."""
    return int(min(max(offset / cell_size, 0.0), cells - 1.0))


@inline_helper
def _along_axis(
    start: float, end: float, cell_size: float, cells: int
) -> tuple[int, int, float, float]:
    """Return the first cell, the step to the next, when the ray gets there, and a cell's time."""
    cell = cell_along(start, cell_size, cells)
    if start == end:
        return cell, 0, math.inf, math.inf
    forward = end > start
    boundary = (cell + forward) * cell_size
    return cell, 2 * forward - 1, (boundary - start) / (end - start), cell_size / abs(end - start)
