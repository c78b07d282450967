"""Finding the colours that a game's pictures are painted in, with no labels."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from playsense.errors import UsageError

MAX_COLOURS = 12
SAME_HUE_COSINE = 0.95  # Colours within 18 degrees, as seen from the background, are one hue.


class Palette(NamedTuple):
    background: NDArray[np.float32]  # RGB.
    hues: NDArray[np.float32]  # (colours, 3): unit vectors from the background.


def find_palette(images: Iterable[NDArray[np.uint8]]) -> Palette:
    """The commonest flat colour, and the hues of the next commonest.

    A pixel on an anti-aliased edge lies between the background and its object's colour, so it has
    the object's hue, and its distance from the background says how much of it is covered.
    """
    counts: Counter[int] = Counter()
    for image in images:
        counts.update(_flat_colours(image))
    codes = np.array([code for code, _ in counts.most_common()], "<u4")
    colours = codes.view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)
    if len(colours) < 2:
        raise UsageError("The examples' pictures show nothing to learn from. Give other examples.")

    offsets = colours[1:] - colours[0]
    hues: list[NDArray[np.float32]] = []
    for hue in offsets / np.linalg.norm(offsets, axis=1, keepdims=True):
        if len(hues) < MAX_COLOURS and all(hue @ other < SAME_HUE_COSINE for other in hues):
            hues.append(hue)
    return Palette(colours[0], np.stack(hues))


def _flat_colours(image: NDArray[np.uint8]) -> dict[int, int]:
    """How many 3x3 patches of each single colour there are. No edge has one."""
    red, green, blue = np.moveaxis(image, -1, 0).astype(np.uint32)
    code = red | green << 8 | blue << 16
    flat_row = (code[:, :-2] == code[:, 1:-1]) & (code[:, 2:] == code[:, 1:-1])
    middle = code[1:-1, 1:-1]
    flat_column = (code[:-2, 1:-1] == middle) & (code[2:, 1:-1] == middle)
    flat = flat_column & flat_row[:-2] & flat_row[1:-1] & flat_row[2:]
    codes, counts = np.unique(middle[flat], return_counts=True)
    return dict(zip(codes.tolist(), counts.tolist(), strict=True))
