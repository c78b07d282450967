"""One frame of a film about hearing: the player's view and its ears, beside the map."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from hearing_plugin.hearing import Hearing
from playsense.doom.map_picture import BACKGROUND, SOUND, WALL, MapPicture

VIEW = 640, 480
METER_RANGE_DB = 70
METER_WIDTH = 200


class Panel:
    """Draws frames for one `Hearing`."""

    def __init__(self, hearing: Hearing) -> None:
        self._map = MapPicture(hearing, VIEW[1])
        self._font = ImageFont.load_default(16)

    def draw(
        self, screen: NDArray[np.uint8], audio: NDArray[np.int16], caption: str
    ) -> NDArray[np.uint8]:
        """Return an RGB frame, given the RGB screen and the latest sound."""
        width, height = VIEW
        frame = Image.new("RGB", (width + height, height))
        frame.paste(Image.fromarray(screen).resize(VIEW, Image.Resampling.NEAREST))
        frame.paste(self._map.draw(), (width, 0))

        pen = ImageDraw.Draw(frame)
        for y, text, colour in [(10, caption, WALL), (height - 29, "path of the sound", SOUND)]:
            pen.text(
                (width + 38, y), text, colour, self._font, stroke_width=3, stroke_fill=BACKGROUND
            )
        pen.rectangle((0, height - 36, width, height), BACKGROUND)
        middle, y = width / 2, height - 18
        pen.text((middle - METER_WIDTH - 20, y), "left ear", WALL, self._font, anchor="rm")
        pen.text((middle + METER_WIDTH + 20, y), "right ear", WALL, self._font, anchor="lm")
        for side, level in zip((-1, 1), _levels(audio), strict=True):
            start = middle + 3 * side
            pen.line((start, y, start + side * level * METER_WIDTH, y), SOUND, 12)
        return np.asarray(frame)


def _levels(audio: NDArray[np.int16]) -> list[float]:
    """Return how loud each ear is, from 0 to 1 on a scale of decibels."""
    decibels = 20 * np.log10((audio.std(axis=0) + 1) / 32768)
    return list(np.maximum(0, 1 + decibels / METER_RANGE_DB))
