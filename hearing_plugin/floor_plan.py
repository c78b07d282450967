"""The engine's sectors, as they move, as lines that stop, muffle or pass sound."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import vizdoom
from numpy.typing import ArrayLike, NDArray

from hearing_plugin.acoustics.scene import Scene
from hearing_plugin.acoustics.walls import SOLID
from hearing_plugin.emitter import MAP_EDGE
from hearing_plugin.errors import HearingError

# The engine reports no more than this, and drops the rest without a word.
MAX_SECTORS = 2048
MAX_LINES = 8192

OPEN_GAP = 16.0
"""An opening this high passes all sound. A door muffles more and more as it closes the rest."""

Ends = tuple[float, float, float, float]


class MapFollower:
    """Keeps a scene's walls and doors in step with the map that a game is playing."""

    def __init__(self, game: vizdoom.DoomGame, scene: Scene) -> None:
        if game.is_running() and not game.is_sectors_info_enabled():
            raise HearingError(
                "The game has already started, and can no longer be asked for its walls.\n"
                "Add hearing before game.init(), or before the first env.reset()."
            )
        game.set_sectors_info_enabled(True)
        self._game, self._scene = game, scene
        self._plan: FloorPlan | None = None
        self._signature: object = None
        self._heights: list[tuple[float, float]] = []

    def expect_another_map(self) -> None:
        """Look more closely at the next state, which may be of another map."""
        self._heights = []

    def follow(self, state: vizdoom.GameState) -> None:
        """Take in the sectors of the game's current state."""
        sectors = state.sectors
        if not sectors:
            raise HearingError(
                "The game's sectors info was switched off after hearing was added.\n"
                "Add hearing after loading the config, just before game.init()."
            )
        heights = [(sector.floor_height, sector.ceiling_height) for sector in sectors]
        if heights == self._heights:
            return
        signature = self._sign(sectors)
        if self._plan is None or signature != self._signature:
            self._plan, self._signature = FloorPlan(sectors), signature
            self._scene.set_walls(self._plan.lines, self._plan.opacity(heights))
        else:
            self._scene.set_opacity(self._plan.opacity(heights))
        self._heights = heights

    def _sign(self, sectors: Sequence[vizdoom.Sector]) -> object:
        """Tell maps apart at a glance. The name will not do alone: a host can overrule it."""
        name = self._game.get_doom_map()
        # A map that is loaded from a file, or named by a variable, may have changed in any way.
        sample = sectors if name.startswith(("file:", "$")) else (sectors[0], sectors[-1])
        landmarks = [_ends(line) for sector in sample for line in sector.lines]
        return self._game.get_instance_id(), name, len(sectors), landmarks


class FloorPlan:
    """The lines of one map: first its walls, then the borders between its sectors.

    Attributes:
        lines: x1, y1, x2, y2 of each, (n, 4).
    """

    def __init__(self, sectors: Sequence[vizdoom.Sector]) -> None:
        beside: defaultdict[Ends, list[int]] = defaultdict(list)
        blocking = set()
        for index, sector in enumerate(sectors):
            for line in sector.lines:
                ends = _ends(line)
                beside[ends].append(index)
                if line.is_blocking:
                    blocking.add(ends)
        if len(sectors) >= MAX_SECTORS or len(beside) >= MAX_LINES:
            raise HearingError(
                f"The engine can report only {MAX_SECTORS} sectors and {MAX_LINES} lines, and "
                "this map has more.\nGive its walls yourself: Hearing(game, walls=...)"
            )

        # A line of one sector is a wall, or else a trigger drawn across its floor. Map editors
        # mark walls as blocking. The engine does not need that, so a generated map may not.
        lone = [ends for ends, sides in beside.items() if len(sides) == 1]
        marked = [ends for ends in lone if ends in blocking]
        walls = marked if 2 * len(marked) > len(lone) else lone
        borders = {ends: sides[:2] for ends, sides in beside.items() if len(sides) > 1}

        self.lines = np.array([*walls, *borders], np.float64).reshape(-1, 4)
        self._sides = np.array(list(borders.values()), np.intp).reshape(-1, 2)

    def opacity(self, heights: Sequence[tuple[float, float]]) -> NDArray[np.float64]:
        """Return each line's opacity, given the floor and ceiling of each sector."""
        floor, ceiling = np.array(heights).T[:, self._sides]
        gap = ceiling.min(axis=1) - floor.max(axis=1)
        walls = np.full(len(self.lines) - len(gap), SOLID)
        return np.concatenate([walls, np.clip(1 - gap / OPEN_GAP, 0, 1)])


def as_lines(walls: ArrayLike) -> NDArray[np.float64]:
    """Return the walls that a user gave, checked, as (n, 4)."""
    with contextlib.suppress(TypeError, ValueError):
        lines = np.array(walls, np.float64, order="C")
        if (lines.size == 0 or lines.shape[1:] == (4,)) and (np.abs(lines) <= MAP_EDGE).all():
            return lines.reshape(-1, 4)
    raise HearingError(f"Give walls as rows of x1, y1, x2, y2, within {MAP_EDGE} of 0.")


def _ends(line: vizdoom.Line) -> Ends:
    return line.x1, line.y1, line.x2, line.y2
