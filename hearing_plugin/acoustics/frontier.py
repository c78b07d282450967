"""The corners that a search has reached and not yet left: a binary heap, the cheapest first.

Numba's `heapq` is slower, to run and to compile, and cannot lower a corner's cost in place.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.acoustics.calls import inline_helper

_OUTSIDE = -1


class Frontier(NamedTuple):
    """Its user keeps count of its size, and must empty it."""

    corner: NDArray[np.intp]
    cost: NDArray[np.float64]  # Of each of those.
    slot: NDArray[np.intp]  # Where each corner is in the two.


def new_frontier(corners: int) -> Frontier:
    """Return an empty one."""
    return Frontier(np.empty(corners, np.intp), np.empty(corners), np.full(corners, _OUTSIDE))


@inline_helper
def offer(frontier: Frontier, size: int, corner: int, cost: float) -> int:
    """Add a corner, or lower its cost. Return the new size."""
    slot = frontier.slot[corner]
    if slot == _OUTSIDE:
        slot, size = size, size + 1
    while slot > 0 and frontier.cost[(slot - 1) >> 1] > cost:
        parent = (slot - 1) >> 1
        _put(frontier, slot, frontier.corner[parent], frontier.cost[parent])
        slot = parent
    _put(frontier, slot, corner, cost)
    return size


@inline_helper
def take(frontier: Frontier, size: int) -> int:
    """Remove the cheapest corner, and return it. The size is then one less."""
    cheapest, size = int(frontier.corner[0]), size - 1
    last, cost = frontier.corner[size], frontier.cost[size]
    slot, child = 0, 1
    while child < size:
        child += frontier.cost[child + 1] < frontier.cost[child]  # At worst that is `last`.
        if frontier.cost[child] >= cost:
            break
        _put(frontier, slot, frontier.corner[child], frontier.cost[child])
        slot, child = child, 2 * child + 1
    _put(frontier, slot, last, cost)
    frontier.slot[cheapest] = _OUTSIDE
    return cheapest


@inline_helper
def _put(frontier: Frontier, slot: int, corner: int, cost: float) -> None:
    frontier.corner[slot], frontier.cost[slot], frontier.slot[corner] = corner, cost, slot
