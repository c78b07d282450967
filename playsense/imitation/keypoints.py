"""From a picture to where each of its colours lies: its centre, and its outermost objects."""

from collections.abc import Iterable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from playsense.imitation.palette import SAME_HUE_COSINE, Palette

_ROUNDING_LEVELS = 4.0  # A pixel this near the background has no reliable hue.
_SHARPNESS = (4.0, 16.0, 64.0, 256.0)
_RUNGS = tuple(-rung / 4 for rung in range(16))  # Log ranges, from 1 image height down to 0.02.
_RUNG_SHARPNESS = 6.0
_LEAN = 80.0  # A weight that grows by e to this power across a picture picks one object out.
# Of the moments, the rows and columns of the area, and of the area times x and y. First with no
# weights, then leaning to the top, the bottom, the left and the right.
_ROWS = [row + each for row in (0, 2, 4, 0, 0) for each in (0, 0, 1)]
_COLUMNS = [column + each for column in (0, 0, 0, 2, 4) for each in (0, 1, 0)]


class Keypoints(nn.Module):
    """Pictures of these sizes to the features of each colour in each, (batch, keypoints, ...)."""

    def __init__(self, palette: Palette, sizes: Iterable[tuple[int, ...]]) -> None:
        super().__init__()
        self._finders = [ColourMoments(palette, *size) for size in sizes]
        self.moments = nn.ModuleList(self._finders)

    def forward(self, *images: Tensor) -> Tensor:
        found = [find(image) for find, image in zip(self._finders, images, strict=True)]
        return _describe(torch.cat(found, dim=1))

    def glance(self, examples: Iterable[Iterable[NDArray[np.uint8]]]) -> Tensor:
        """The same features, for each example's pictures in turn, by `ColourMoments.glance`."""
        found = [
            torch.cat(
                [find.glance(image) for find, image in zip(self._finders, images, strict=True)]
            )
            for images in examples
        ]
        return _describe(torch.stack(found))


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

    def glance(self, image: NDArray[np.uint8]) -> Tensor:
        """One picture's moments, from only the pixels that are not background.

        That is five times as quick, but of no use in a policy file, whose shapes must be fixed.
        """
        painted = np.flatnonzero(image.ravel() != self._blank) // 3
        painted = painted[np.diff(painted, prepend=-1) > 0]
        masks = self._masks(torch.from_numpy(image.reshape(-1, 3).take(painted, axis=0)).T)
        moments: Tensor = masks @ self._by_pixel.index_select(0, torch.from_numpy(painted))
        return moments.view(len(masks), -1, 3)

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


def _describe(moments: Tensor) -> Tensor:
    """(batch, keypoints, 5, 3) to (batch, keypoints, features). All are 0 for an absent colour."""
    centres, outermost = moments[:, :, 0], moments[:, :, 1:]
    features = [_describe_centre(centres), _describe_outermost(outermost, centres)]
    return torch.clamp(centres[..., :1], max=1.0) * torch.cat(features, dim=-1)


def _describe_centre(moments: Tensor) -> Tensor:
    """Features of each colour's centroid, (..., 3) to (..., features).

    A picture from an agent's own viewpoint has the agent at its centre or at the foot of it, so
    bearing and range are taken from both. Saturating copies at several scales let a small network
    tell "dead ahead" from "almost" as easily as left from right.
    """
    area, x, y = moments.split(1, dim=-1)
    x, y = x / (area + 1e-6), y / (area + 1e-6)
    up = torch.cat([-y, 0.5 - y], dim=-1)
    reach = (x * x + up * up + 1e-5).sqrt()
    bearing = 2 * torch.atan(x / (reach + up + 1e-3))  # atan2, but continuous behind the agent.
    off_ahead = bearing[..., None] * x.new_tensor(_SHARPNESS)
    beyond_rung = (reach.log()[..., None] - x.new_tensor(_RUNGS)) * _RUNG_SHARPNESS
    steps = torch.cat([off_ahead, beyond_rung], dim=-1).tanh().flatten(-2)
    amount = torch.log1p(area) / 4
    return torch.cat([torch.ones_like(x), amount, x, y, bearing, reach, steps], dim=-1)


def _describe_outermost(moments: Tensor, centres: Tensor) -> Tensor:
    """Bearing and nearness from the foot of the picture, and the way from the colour's centroid."""
    places = moments[..., 1:] / moments[..., :1].clamp(min=1e-30)
    spread = places - (centres[..., 1:] / (centres[..., :1] + 1e-6))[..., None, :]
    x, up = places[..., :1], 0.5 - places[..., 1:]
    reach = (x * x + up * up + 1e-3).sqrt()
    return torch.cat([x / reach, 0.1 / reach, 8 * spread], dim=-1).flatten(-2)
