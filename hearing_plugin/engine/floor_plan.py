"""The engine's sectors, as they move, as lines that stop, muffle or pass sound."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.acoustics.geometry import USUAL_HEIGHT, Geometry
from hearing_plugin.acoustics.walls import SOLID
from hearing_plugin.engine.sectors import (
    MAX_LINES,
    MAX_LINES_IN_A_SECTOR,
    MAX_SECTORS,
    Ends,
    Outline,
    Sectors,
)
from hearing_plugin.errors import HearingError

OPEN_GAP = 16.0
"""An opening this high passes all sound. A door muffles more and more as it closes the rest."""


class FloorPlan:
    """One map.

    Attributes:
        geometry: First its walls, then the borders between its sectors.
    """

    def __init__(self, sectors: Sectors) -> None:
        self._heights = sectors.heights().tobytes()
        outlines = [sectors.outline(index) for index in range(len(sectors.heights()))]
        beside: defaultdict[Ends, list[int]] = defaultdict(list)
        blocking = set()
        for index, outline in enumerate(outlines):
            for ends, is_blocking in outline:
                beside[ends].append(index)
                if is_blocking:
                    blocking.add(ends)
        _check_whole(outlines, len(beside))

        # A line of one sector is a wall, or else a trigger drawn across its floor. Map editors
        # mark walls as blocking. The engine does not need that, so a generated map may not.
        lone = [ends for ends, sides in beside.items() if len(sides) == 1]
        marked = [ends for ends in lone if ends in blocking]
        walls = marked if 2 * len(marked) > len(lone) else lone
        lines = [*walls, *(ends for ends, sides in beside.items() if len(sides) > 1)]

        self._walls = len(walls)
        self._sides = np.array([(beside[ends][0], beside[ends][-1]) for ends in lines]).T.copy()
        self.geometry = Geometry(np.array(lines), *self._opacity_and_height(), one_sided=True)

    def follow(self, heights: NDArray[np.float64]) -> bool:
        """Take in the same map's heights at another moment. Return whether any has moved."""
        before, self._heights = self._heights, heights.tobytes()
        if self._heights == before:
            return False
        self.geometry.update(*self._opacity_and_height())
        return True

    def _opacity_and_height(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        floors, ceilings = np.frombuffer(self._heights).reshape(-1, 2).T
        # For a slope the engine gives a term of its plane's equation, which is seldom round.
        is_sloped = (floors * 64 % 1 + ceilings * 64 % 1 > 0) | (ceilings < floors)
        room = np.where(is_sloped, USUAL_HEIGHT, ceilings - floors)[self._sides]
        gap = np.minimum(*ceilings[self._sides]) - np.maximum(*floors[self._sides])
        gap = np.where(np.logical_or(*is_sloped[self._sides]), np.minimum(*room), gap)
        opacity = np.clip(1 - gap / OPEN_GAP, 0, 1)
        opacity[: self._walls] = SOLID
        return opacity, np.maximum(*room)


def _check_whole(outlines: list[Outline], lines: int) -> None:
    most = max(map(len, outlines))
    if len(outlines) >= MAX_SECTORS or lines >= MAX_LINES or most >= MAX_LINES_IN_A_SECTOR:
        raise HearingError(
            f"The engine can report only {MAX_SECTORS} sectors and {MAX_LINES} lines, with "
            f"{MAX_LINES_IN_A_SECTOR} in a sector, and this map has more.\n"
            "Give its walls yourself: Hearing(game, walls=...)"
        )
