"""A map from above, with the listener and the path of each sound."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from hearing_plugin.acoustics.scene import Pose
from hearing_plugin.hearing import Hearing

BACKGROUND = "#14161c"
WALL = "#c5cad6"
DOOR = "#7f8798"
SOUND = "#ffc53d"
EMITTER = "#f5222d"
LISTENER = "#40d0ff"
TRAIL = "#2b5f75"

WIDEST_VIEW = 2600.0  # In map units. On a larger map the picture follows the listener.
TRAIL_POINTS = 2100
TELEPORT = 100.0  # From one point of the trail to the next.
QUIETEST_DB = -50

_FINER = 2  # Pillow draws jagged lines, so they are drawn larger and then shrunk.
_MARGIN = 0.08
_OPEN_GROUND = np.array([(-0.5, -0.5), (0.5, 0.5)]) * WIDEST_VIEW


class MapPicture:
    """Draws what a `Hearing` knows, in a square of `size` pixels."""

    def __init__(self, hearing: Hearing, size: int) -> None:
        self._hearing, self._size = hearing, size * _FINER
        self._trail: deque[tuple[float, float]] = deque(maxlen=TRAIL_POINTS)

    def draw(self) -> Image.Image:
        """Return the map at this moment. The listener leaves a trail from call to call."""
        pose, (lines, opacity) = self._hearing.pose, self._hearing.walls()
        if self._trail and math.dist(self._trail[-1], pose[:2]) > TELEPORT:
            self._trail.clear()
        self._trail.append(pose[:2])
        self._frame(lines.reshape(-1, 2) if len(lines) else _OPEN_GROUND + pose[:2], pose)

        picture = Image.new("RGB", (self._size, self._size), BACKGROUND)
        pen = ImageDraw.Draw(picture)
        ends = self._pixels(lines.reshape(-1, 2, 2))
        in_view = ((ends.max(axis=1) > 0) & (ends.min(axis=1) < self._size)).all(axis=1)
        for colour, kind in ((DOOR, np.isfinite(opacity)), (WALL, np.isinf(opacity))):
            for line in ends[in_view & kind].reshape(-1, 4).tolist():
                pen.line(line, colour, 2 * _FINER)
        pen.line(self._pixels(self._trail).ravel().tolist(), TRAIL, 2 * _FINER)

        for source in self._hearing.sources():
            loudness = 1 - 20 * math.log10(min(source.gain, 1) + 1e-9) / QUIETEST_DB
            path = self._pixels(source.path)
            width = max(1, round(3 * _FINER * loudness))
            pen.line(path.ravel().tolist(), SOUND, width, joint="curve")
            pen.circle(path[0].tolist(), (3 + 4 * max(0, loudness)) * _FINER, EMITTER)
        pen.polygon(_arrow(self._pixels(pose[:2]).tolist(), pose.facing, 11 * _FINER), LISTENER)
        return picture.reduce(_FINER)

    def _frame(self, points: NDArray[np.float64], pose: Pose) -> None:
        low, high = points.min(axis=0), points.max(axis=0)
        span = min(WIDEST_VIEW, float((high - low).max()))
        middle = (low + high) / 2
        leeway = np.maximum(0, (high - low - span) / 2)
        self._centre = np.clip(pose[:2], middle - leeway, middle + leeway)
        self._scale = self._size * (1 - 2 * _MARGIN) / span

    def _pixels(self, points: ArrayLike) -> NDArray[np.float64]:
        offsets: NDArray[np.float64] = (np.asarray(points) - self._centre) * self._scale
        return self._size / 2 + offsets * (1, -1)


def _arrow(at: Sequence[float], facing: float, radius: float) -> Sequence[tuple[float, float]]:
    corners = [(0, radius), (140, radius), (180, radius / 3), (220, radius)]
    angles = [(math.radians(facing + turn), length) for turn, length in corners]
    return [(at[0] + r * math.cos(angle), at[1] - r * math.sin(angle)) for angle, r in angles]
