"""From a picture to where each of its colours lies, to a small fraction of a pixel."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from playsense.imitation.palette import SAME_HUE_COSINE, Palette

_ROUNDING_LEVELS = 4.0  # A pixel this near the background has no reliable hue.
_SHARPNESS = (4.0, 16.0, 64.0, 256.0)
_RUNGS = tuple(-rung / 4 for rung in range(16))  # Log ranges, from 1 image height down to 0.02.
_RUNG_SHARPNESS = 6.0


class Keypoints(nn.Module):
    """Pictures of these sizes to the features of each colour in each, (batch, keypoints, ...)."""

    def __init__(self, palette: Palette, sizes: Iterable[tuple[int, ...]]) -> None:
        super().__init__()
        self.moments = nn.ModuleList(ColourMoments(palette, *size) for size in sizes)

    def forward(self, *images: Tensor) -> Tensor:
        found = [find(image) for find, image in zip(self.moments, images, strict=True)]
        return describe(torch.cat(found, dim=1))


class ColourMoments(nn.Module):
    """uint8 (batch, height, width, 3) to (batch, colours, 3): each colour's area in pixels, and
    that area times its mean x and mean y. Those are in image heights, from the image's centre."""

    mixer: Tensor
    background: Tensor
    by_row: Tensor
    by_column: Tensor

    def __init__(self, palette: Palette, height: int, width: int) -> None:
        super().__init__()
        # A pixel counts for a hue when it lies in a cone round it: hue . pixel > cosine * |pixel|.
        cone = torch.full((len(palette.hues), 1), -SAME_HUE_COSINE)
        mixer = torch.cat([torch.from_numpy(palette.hues), cone], dim=1) / (1 - SAME_HUE_COSINE)
        self.register_buffer("mixer", mixer)
        self.register_buffer("background", torch.from_numpy(palette.background)[:, None])
        self.register_buffer("by_row", _ones_and_offsets(height, height))
        self.register_buffer("by_column", _ones_and_offsets(width, height).T / 255)

    def forward(self, images: Tensor) -> Tensor:
        pixels = images.flatten(1, 2).transpose(1, 2).float() - self.background
        # A product with ones, because ONNX Runtime takes ten times as long to sum along this axis.
        strength = (pixels.new_ones(1, 3) @ (pixels * pixels)).sqrt()
        padded = strength + _ROUNDING_LEVELS * (1 - SAME_HUE_COSINE)
        masks = (self.mixer @ torch.cat([pixels, padded], dim=1)).relu()
        moments: Tensor = self.by_row @ masks.unflatten(2, images.shape[1:3]) @ self.by_column
        return moments.flatten(2)[..., :3]


def _ones_and_offsets(length: int, unit: int) -> Tensor:
    return torch.stack([torch.ones(length), (torch.arange(length) + 0.5 - length / 2) / unit])


def describe(moments: Tensor) -> Tensor:
    """Features of each colour's centroid, (..., 3) to (..., features). All are 0 if it is absent.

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
    presence = torch.clamp(area, max=1.0)
    return presence * torch.cat([torch.ones_like(x), x, y, bearing, reach, steps], dim=-1)
