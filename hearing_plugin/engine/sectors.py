"""A map's sectors as the engine reports them: in a state, or in the memory that it shares.

To put them in a state, ViZDoom copies every line twice and makes a Python object of it. On a large
map that costs ten times as much as the rest of a step, though only the heights ever change.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import vizdoom
from numpy.typing import NDArray

from hearing_plugin.engine.process import shared_memory_of

# The engine reports no more than this, and drops the rest without a word.
MAX_SECTORS = 2048
MAX_LINES = 16_384
MAX_LINES_IN_A_SECTOR = 1024

Ends = tuple[float, float, float, float]
Outline = list[tuple[Ends, bool]]
"""A sector's lines: x1, y1, x2, y2, and whether each blocks the player."""

_SECTOR = np.dtype(
    [("id", "u4"), ("heights", "f8", 2), ("count", "u4"), ("lines", "u4", MAX_LINES_IN_A_SECTOR)],
    align=True,
)
_LINE = np.dtype([("ends", "f8", 4), ("is_blocking", "?")], align=True)

# What we need of SMGameState, in ViZDoomSharedMemory.h. It is read only if its first two agree.
_VERSION, _SIZE = b"1.3.3", 10_611_848
_STATE: Any = {
    "version": ("S16", 4),
    "size": ("u8", 88),
    "fills_states": ("?", 208),
    "count": ("u4", 1_469_536),
    "sectors": ((_SECTOR, MAX_SECTORS), 1_469_544),
    "lines": ((_LINE, MAX_LINES), 9_923_696),
}


class StateSectors:
    """The sectors of one state."""

    def __init__(self, sectors: Sequence[vizdoom.Sector] | None) -> None:
        self._sectors = sectors or ()

    def heights(self) -> NDArray[np.float64]:
        """Return each one's floor and ceiling, (sectors, 2)."""
        return np.array([(each.floor_height, each.ceiling_height) for each in self._sectors])

    def outline(self, sector: int) -> Outline:
        """Return the lines of one."""
        lines = self._sectors[sector].lines
        return [((line.x1, line.y1, line.x2, line.y2), line.is_blocking) for line in lines]

    def landmark(self) -> object:
        """Return something of the map that is quick to get, and that few other maps share."""
        return self._sectors and self.outline(0)[:1]


class SharedSectors:
    """The sectors of a running game's latest state. It has the methods of `StateSectors`."""

    def __init__(self, memory: NDArray[Any]) -> None:
        self._fills_states, self._count = memory["fills_states"], memory["count"]
        self._sectors, self._lines = memory["sectors"][0], memory["lines"][0]
        self._heights, self._first_line = self._sectors["heights"], self._lines[:1]["ends"]

    @classmethod
    def open(cls, game: vizdoom.DoomGame) -> Self | None:
        """Return None on a system, or with a version of ViZDoom, whose memory we do not know."""
        path, layout = shared_memory_of(game.get_instance_id()), np.dtype(_STATE)
        try:
            memory = np.asarray(np.memmap(path, np.uint8, "r+"))[: layout.itemsize].view(layout)
        except (OSError, ValueError):
            return None
        is_known = memory["version"][0] == _VERSION and memory["size"][0] == _SIZE
        return cls(memory) if is_known else None

    def leave_out_of_states(self) -> None:
        """Stop ViZDoom from copying them. The engine goes on updating them."""
        self._fills_states[0] = False

    def heights(self) -> NDArray[np.float64]:
        heights: NDArray[np.float64] = self._heights[: self._count.item()]
        return heights

    def outline(self, sector: int) -> Outline:
        row = self._sectors[sector]
        lines = self._lines[row["lines"][: row["count"]]]
        ends = map(tuple, lines["ends"].tolist())
        return list(zip(ends, lines["is_blocking"].tolist(), strict=True))

    def landmark(self) -> object:
        return self._first_line.tobytes()


Sectors = StateSectors | SharedSectors


def are_reported(game: vizdoom.DoomGame) -> bool:
    """Whether a running engine reports them. Once they are left out of states, its game says no."""
    if game.is_sectors_info_enabled():
        return True
    shared = SharedSectors.open(game)
    return shared is not None and len(shared.heights()) > 0
