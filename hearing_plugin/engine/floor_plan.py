"""The engine's sectors, as they move, as lines that stop, muffle or pass sound."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import vizdoom
from numpy.typing import NDArray

from hearing_plugin.acoustics.geometry import USUAL_HEIGHT, Geometry
from hearing_plugin.acoustics.walls import SOLID
from hearing_plugin.errors import HearingError

# The engine reports no more than this, and drops the rest without a word.
MAX_SECTORS = 2048
MAX_LINES = 16_384
MAX_LINES_IN_A_SECTOR = 1024

OPEN_GAP = 16.0
"""An opening this high passes all sound. A door muffles more and more as it closes the rest."""

Ends = tuple[float, float, float, float]


class FloorPlan:
    """One map.

    Attributes:
        geometry: First its walls, then the borders between its sectors.
    """

    def __init__(self, sectors: Sequence[vizdoom.Sector]) -> None:
        beside: defaultdict[Ends, list[int]] = defaultdict(list)
        blocking = set()
        for index, sector in enumerate(sectors):
            for line in sector.lines:
                ends = ends_of(line)
                beside[ends].append(index)
                if line.is_blocking:
                    blocking.add(ends)
        _check_whole(sectors, len(beside))

        # A line of one sector is a wall, or else a trigger drawn across its floor. Map editors
        # mark walls as blocking. The engine does not need that, so a generated map may not.
        lone = [ends for ends, sides in beside.items() if len(sides) == 1]
        marked = [ends for ends in lone if ends in blocking]
        walls = marked if 2 * len(marked) > len(lone) else lone
        lines = [*walls, *(ends for ends, sides in beside.items() if len(sides) > 1)]

        self._walls = len(walls)
        self._sides = np.array([(beside[ends][0], beside[ends][-1]) for ends in lines]).T.copy()
        self._heights = _heights(sectors)
        self.geometry = Geometry(np.array(lines), *self._opacity_and_height(), one_sided=True)

    def follow(self, sectors: Sequence[vizdoom.Sector]) -> bool:
        """Take in the same map's sectors at another moment. Return whether any has moved."""
        heights = _heights(sectors)
        if heights == self._heights:
            return False
        self._heights = heights
        self.geometry.update(*self._opacity_and_height())
        return True

    def _opacity_and_height(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        floors, ceilings = np.array(self._heights)
        # For a slope the engine gives a term of its plane's equation, which is seldom round.
        is_sloped = (floors * 64 % 1 + ceilings * 64 % 1 > 0) | (ceilings < floors)
        room = np.where(is_sloped, USUAL_HEIGHT, ceilings - floors)[self._sides]
        gap = np.minimum(*ceilings[self._sides]) - np.maximum(*floors[self._sides])
        gap = np.where(np.logical_or(*is_sloped[self._sides]), np.minimum(*room), gap)
        opacity = np.clip(1 - gap / OPEN_GAP, 0, 1)
        opacity[: self._walls] = SOLID
        return opacity, np.maximum(*room)


def ends_of(line: vizdoom.Line) -> Ends:
    """Return x1, y1, x2, y2."""
    return line.x1, line.y1, line.x2, line.y2


def _heights(sectors: Sequence[vizdoom.Sector]) -> tuple[list[float], list[float]]:
    return [each.floor_height for each in sectors], [each.ceiling_height for each in sectors]


def _check_whole(sectors: Sequence[vizdoom.Sector], lines: int) -> None:
    most = max(len(sector.lines) for sector in sectors)
    if len(sectors) >= MAX_SECTORS or lines >= MAX_LINES or most >= MAX_LINES_IN_A_SECTOR:
        raise HearingError(
            f"The engine can report only {MAX_SECTORS} sectors and {MAX_LINES} lines, with "
            f"{MAX_LINES_IN_A_SECTOR} in a sector, and this map has more.\n"
            "Give its walls yourself: Hearing(game, walls=...)"
        )
