"""A floor plan, made ready for sound once, and kept ready as its doors move."""

import functools

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.acoustics.sightlines import Sightlines, connect_corners, refresh
from hearing_plugin.acoustics.walls import SOLID, index_walls

USUAL_HEIGHT = 128.0


class Geometry:
    """Lines (n, 4), each with its opacity and the height of the room beside it, as in `walls`.

    By default all are walls of the usual height. If they are `one_sided`, as a map's are, each has
    its room on its right, which halves the corners to search.
    """

    def __init__(
        self,
        lines: NDArray[np.float64],
        opacity: NDArray[np.float64] | float = SOLID,
        height: NDArray[np.float64] | float = USUAL_HEIGHT,
        one_sided: bool = False,
    ) -> None:
        self._one_sided = one_sided
        each = [np.full(len(lines), value, np.float64) for value in (opacity, height)]
        self.walls = index_walls(np.array(lines, np.float64, order="C"), *each)

    @functools.cached_property
    def sightlines(self) -> Sightlines:
        """The graph on which paths run. It is the costly part, so it waits until it is needed."""
        return connect_corners(self.walls, self._one_sided)

    def update(self, opacity: NDArray[np.float64], height: NDArray[np.float64]) -> None:
        """Open and shut doors. Walls must stay SOLID, and nothing else may become so."""
        changed = np.flatnonzero(opacity != self.walls.opacity)
        self.walls.opacity[:], self.walls.height[:] = opacity, height
        if len(changed) and "sightlines" in vars(self):
            refresh(self.sightlines, self.walls, changed)
