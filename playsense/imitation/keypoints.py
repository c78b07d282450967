"""From a picture to where each of its colours lies: its centre, and its outermost objects."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from playsense.imitation.palette import SAME_HUE_COSINE, Palette
from playsense.imitation.whereabouts import describe_from_either, describe_round_centre

_ROUNDING_LEVELS = 4.0  # A pixel this near the background has no reliable hue.
_GLANCES = 16  # Examples at once.
_LEAN = 80.0  # A weight that grows by e to this power across a picture picks one object out.
# Of the moments, the rows and columns of the area, and of the area times x and y. First with no
# weights, then leaning to the top, the bottom, the left and the right.
_ROWS = [row + each for row in (0, 2, 4, 0, 0) for each in (0, 0, 1)]
_COLUMNS = [column + each for column in (0, 0, 0, 2, 4) for each in (0, 1, 0)]


class Keypoints(nn.Module):
    """Pictures of these sizes to the features of each colour in each, (batch, keypoints, ...).

    Args:
        centred: Whether the pictures are drawn round their centres. Otherwise some may be drawn
            from their feet.
    """

    def __init__(
        self, palettes: Iterable[Palette], sizes: Iterable[tuple[int, ...]], centred: bool
    ) -> None:
        super().__init__()
        self._finders = [
            ColourMoments(each, *size) for each, size in zip(palettes, sizes, strict=True)
        ]
        self._describe = describe_round_centre if centred else describe_from_either
        self.moments = nn.ModuleList(self._finders)

    def forward(self, *images: Tensor) -> Tensor:
        found = [find(image) for find, image in zip(self._finders, images, strict=True)]
        return self._describe(torch.cat(found, dim=1))

    def glance(self, examples: Iterable[Iterable[NDArray[np.uint8]]]) -> Tensor:
        """The same features, for each example's pictures in turn, by `ColourMoments.glance`."""
        found, unseen = [], iter(examples)
        while batch := list(itertools.islice(unseen, _GLANCES)):
            pictures = zip(self._finders, zip(*batch, strict=True), strict=True)
            found.append(torch.cat([find.glance(images) for find, images in pictures], dim=1))
        return self._describe(torch.cat(found))


class ColourMoments(nn.Module):
    """uint8 (batch, height, width, 3) to (batch, colours, 5, 3): each colour's area in pixels, and
    that area times its mean x and mean y. Those are in image heights, from the image's centre.

    The first of the five is plain. The others weigh pixels steeply toward one edge, and so locate
    the topmost, lowest, leftmost and rightmost of several objects of the colour.
    """

    mixer: Tensor
    background: Tensor
    by_row: Tensor
    by_column: Tensor
    wanted: Tensor

    def __init__(self, palette: Palette, height: int, width: int) -> None:
        super().__init__()
        # A pixel counts for a hue when it lies in a cone round it: hue . pixel > cosine * |pixel|.
        cone = torch.full((len(palette.hues), 1), -SAME_HUE_COSINE)
        mixer = torch.cat([torch.from_numpy(palette.hues), cone], dim=1) / (1 - SAME_HUE_COSINE)
        self.register_buffer("mixer", mixer)
        self.register_buffer("background", torch.from_numpy(palette.background)[:, None])
        self.register_buffer("by_row", _weights(height, height))
        self.register_buffer("by_column", _weights(width, height).T / 255)
        wanted = torch.tensor(_ROWS) * len(self.by_row) + torch.tensor(_COLUMNS)
        self.register_buffer("wanted", wanted)
        self._blank = np.tile(palette.background.astype(np.uint8), height * width)
        by_pixel = self.by_row[_ROWS].T[:, None] * self.by_column[:, _COLUMNS]
        self._by_pixel = by_pixel.flatten(0, 1)

    def forward(self, images: Tensor) -> Tensor:
        masks = self._masks(images.flatten(1, 2).transpose(1, 2))
        moments: Tensor = self.by_row @ masks.unflatten(2, images.shape[1:3]) @ self.by_column
        return torch.unflatten(moments.flatten(2).index_select(2, self.wanted), 2, (-1, 3))

    def glance(self, images: Sequence[NDArray[np.uint8]]) -> Tensor:
        """The same moments, from only the pixels that are not background.

        That is five times as quick, but of no use in a policy file, whose shapes must be fixed.
        """
        pixels = np.stack(images).reshape(len(images), -1)
        painted = np.flatnonzero(pixels != self._blank) // 3
        painted = painted[np.diff(painted, prepend=-1) > 0]
        masks = self._masks(torch.from_numpy(pixels.reshape(-1, 3).take(painted, axis=0)).T)
        hues, columns = masks.nonzero().T
        owners, places = map(
            torch.from_numpy, np.divmod(painted[columns.numpy()], len(self._by_pixel))
        )
        shares = masks[hues, columns, None] * self._by_pixel.index_select(0, places)
        moments = shares.new_zeros(len(images) * len(masks), len(_ROWS))
        moments.index_add_(0, owners * len(masks) + hues, shares)
        return moments.view(len(images), len(masks), -1, 3)

    def _masks(self, colours: Tensor) -> Tensor:
        """How much of each hue there is, (..., 3, pixels) to (..., hues, pixels)."""
        pixels = colours.float() - self.background
        # A product with ones, because ONNX Runtime takes ten times as long to sum along this axis.
        strength = (pixels.new_ones(1, 3) @ (pixels * pixels)).sqrt()
        padded = strength + _ROUNDING_LEVELS * (1 - SAME_HUE_COSINE)
        return (self.mixer @ torch.cat([pixels, padded], dim=-2)).relu()


def _weights(length: int, unit: int) -> Tensor:
    """Ones and offsets along one axis: plain, then leaning to its start, then to its end."""
    offsets = torch.arange(length) + 0.5 - length / 2
    leanings = torch.exp(torch.tensor([0.0, -_LEAN, _LEAN])[:, None] * offsets / length)
    return torch.stack([leanings, leanings * offsets / unit], dim=1).flatten(0, 1)
