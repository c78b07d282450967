"""The corners that sound can bend round: a shortest path turns nowhere else."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

CLEARANCE = 0.01
"""How far from a corner a path passes, so that it never grazes the walls that meet there."""


class Corners(NamedTuple):
    """Jutting corners. Each array is (n, 2)."""

    tip: NDArray[np.float64]
    waypoint: NDArray[np.float64]  # Just off the tip, in the open.
    first_side: NDArray[np.float64]  # Unit vectors from the tip along its two walls.
    second_side: NDArray[np.float64]


def find_corners(
    lines: NDArray[np.float64], is_one_sided: NDArray[np.bool_], *outlines: NDArray[np.bool_]
) -> Corners:
    """Return the distinct corners of several selections of lines (n, 4).

    Nothing is ever to the left of a one-sided line, so the corners that face there are left out.
    """
    wedges = [_open_wedges(lines[chosen], is_one_sided[chosen]) for chosen in outlines]
    table = np.unique(np.concatenate(wedges), axis=0)
    tip, start, stop = table[:, :2].copy(), table[:, 2], table[:, 3]
    # Not quite the middle of the wedge: a door is often drawn exactly there, and would be skipped.
    # Any further off, and the end of a thin wall could not be seen from close beside it.
    outward = start + 0.4995 * (stop - start)
    return Corners(tip, tip + CLEARANCE * _unit(outward), _unit(start), _unit(stop))


def _open_wedges(
    lines: NDArray[np.float64], is_one_sided: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Return x, y and the two bounding angles wherever over half a turn is free of lines."""
    spokes = np.concatenate([lines, lines[:, [2, 3, 0, 1]]])
    angle = np.arctan2(spokes[:, 3] - spokes[:, 1], spokes[:, 2] - spokes[:, 0])
    order = np.lexsort((angle, spokes[:, 1], spokes[:, 0]))
    hub, angle = spokes[order, :2], angle[order]

    # Going round a hub, each spoke is followed by the next, and the last by the first again.
    is_first = np.diff(hub, axis=0, prepend=np.nan).any(axis=1)
    is_last = np.roll(is_first, -1)
    after = np.arange(1, len(angle) + 1)
    after[is_last] = np.flatnonzero(is_first)
    following = angle[after] + math.tau * is_last
    juts = following - angle > math.pi + 1e-9
    is_wall, points_away = np.tile(is_one_sided, 2)[order], order < len(lines)
    is_in_the_void = (is_wall & points_away) & (is_wall & ~points_away)[after]
    wedges: NDArray[np.float64] = np.column_stack([hub, angle, following])[juts & ~is_in_the_void]
    return wedges


def _unit(radians: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.column_stack([np.cos(radians), np.sin(radians)])
