"""The maze task: find a pillar by its sound."""

from typing import Any

import numpy as np
from gymnasium.utils import EzPickle

from hearing_plugin.errors import HearingError
from hearing_plugin.tasks.maze_layout import generate_maze
from hearing_plugin.tasks.pillar import Maze, PillarEnv

COST_PER_TIC = (0.002, 0.002, 0.002, 0.004)
"""By action. Going back is as fast as going forward, and at one price an agent may learn either."""
MAX_SIDE = 64


class MazeEnv(PillarEnv):
    """A new maze in each episode, with a red pillar somewhere in it that hums.

    Each tic costs 0.002, or twice that going back, and touching the pillar earns 1.

    Args:
        size: Rooms along each side, or columns and rows.
        options: As for `PillarEnv`.
    """

    def __init__(self, size: int | tuple[int, int] = 4, **options: Any) -> None:
        EzPickle.__init__(self, size, **options)
        self._columns, self._rows = _columns_and_rows(size)
        super().__init__(**options)

    def _draw(self, seed: int) -> Maze:
        return generate_maze(seed, self._columns, self._rows)

    def _cost_per_tic(self, action: np.int64) -> float:
        return COST_PER_TIC[action]


def _columns_and_rows(size: int | tuple[int, int]) -> tuple[int, int]:
    match np.resize(size, 2).tolist():
        case int(columns), int(rows) if (
            min(columns, rows) >= 1 and 2 <= max(columns, rows) <= MAX_SIDE
        ):
            return columns, rows
    raise HearingError(f"Give a maze at least 2 rooms, and up to {MAX_SIDE} a side, not {size}.")
