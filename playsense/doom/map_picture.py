"""A map from above, with the listener and the path of each sound."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from hearing_plugin.acoustics.scene import Pose, Source

BACKGROUND = "#14161c"
WALL = "#c5cad6"
SOUND = "#ffc53d"
EMITTER = "#f5222d"
LISTENER = "#40d0ff"
TRAIL = "#2b5f75"

_FINER = 2  # Pillow draws jagged lines, so they are drawn larger and then shrunk.
_MARGIN = 0.08


class MapPicture:
    """Draws one map, given as rows of x1, y1, x2, y2, in a square of `size` pixels."""

    def __init__(self, walls: ArrayLike, size: int) -> None:
        lines = np.reshape(walls, (-1, 2, 2))
        low, high = lines.min(axis=(0, 1)), lines.max(axis=(0, 1))
        self._size = size * _FINER
        self._centre = (low + high) / 2
        self._scale = self._size * (1 - 2 * _MARGIN) / (high - low).max()
        self._backdrop = Image.new("RGB", (self._size, self._size), BACKGROUND)
        self._last_pose: Pose | None = None
        pen = ImageDraw.Draw(self._backdrop)
        for line in lines:
            pen.line(self._pixels(line), WALL, 2 * _FINER)

    def draw(self, listener: Pose, sources: Iterable[Source]) -> Image.Image:
        """Return the map at this moment. The listener leaves a trail from call to call."""
        trail = self._pixels([(self._last_pose or listener)[:2], listener[:2]])
        ImageDraw.Draw(self._backdrop).line(trail, TRAIL, 2 * _FINER)
        self._last_pose = listener

        picture = self._backdrop.copy()
        pen = ImageDraw.Draw(picture)
        for source in sources:
            path = self._pixels(source.path)
            pen.line(path, SOUND, 2 * _FINER, joint="curve")
            pen.circle(path[0], 7 * _FINER, EMITTER)
        pen.polygon(_arrow(trail[1], listener.facing, 11 * _FINER), LISTENER)
        return picture.reduce(_FINER)

    def _pixels(self, points: ArrayLike) -> list[tuple[float, float]]:
        offsets = (np.asarray(points) - self._centre) * self._scale
        return [(self._size / 2 + east, self._size / 2 - north) for east, north in offsets.tolist()]


def _arrow(at: tuple[float, float], facing: float, radius: float) -> Sequence[tuple[float, float]]:
    corners = [(0, radius), (140, radius), (180, radius / 3), (220, radius)]
    angles = [(math.radians(facing + turn), length) for turn, length in corners]
    return [(at[0] + r * math.cos(angle), at[1] - r * math.sin(angle)) for angle, r in angles]
