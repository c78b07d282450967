"""Anti-aliased discs and lines. A pixel's centre is half a unit in from its corner."""

import math
from typing import TypeAlias

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from playsense_jit import kernel

Image: TypeAlias = NDArray[np.uint8]


@kernel()
def draw_disc(image: Image, x: float, y: float, radius: float, colour: tuple[int, ...]) -> None:
    for row in _pixels_within(y, radius + 0.5, image.shape[0]):
        for column in _pixels_within(x, radius + 0.5, image.shape[1]):
            away = math.sqrt((column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2)
            _blend(image, row, column, colour, radius + 0.5 - away)


@register_jitable
def draw_line(image: Image, y: float, angle: float, radius: float, colour: tuple[int, ...]) -> None:
    """A line across the whole image, through the middle column at `y`."""
    normal_x, normal_y = math.cos(angle), math.sin(angle)
    slant = math.copysign(max(abs(normal_x), 1e-9), normal_x)
    height, width, _ = image.shape
    for row in range(height):
        offset = (row + 0.5 - y) * normal_y
        for column in _pixels_within(
            width / 2 - offset / slant, (radius + 0.5) / abs(slant), width
        ):
            away = abs((column + 0.5 - width / 2) * normal_x + offset)
            _blend(image, row, column, colour, radius + 0.5 - away)


@register_jitable
def _pixels_within(centre: float, reach: float, size: int) -> range:
    """The rows or columns of the image that are this near to `centre`. None for a NaN."""
    if not (centre + reach > 0.0 and centre - reach < size):
        return range(0, 0)
    return range(int(max(centre - reach, 0.0)), int(min(centre + reach + 1.0, float(size))))


@register_jitable
def _blend(image: Image, row: int, column: int, colour: tuple[int, ...], cover: float) -> None:
    if cover >= 1.0:
        for channel in range(3):
            image[row, column, channel] = colour[channel]
    elif cover > 0.0:
        for channel in range(3):
            under = float(image[row, column, channel])
            image[row, column, channel] = under + cover * (colour[channel] - under) + 0.5
