"""The ways into an imitator: pictures, sound and plain numbers."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from playsense.dqn.senses import Cochlea


class Sense(nn.Module):
    """Turns some of the observations into features, in two stages.

    Args:
        inputs: The names of the observations that `fixed` is called with, in order.
        fixed: Has nothing to learn, so it runs once a step, and only what it gives is kept.
        learned: Is trained with the rest of the network.
        sparse: The features are (batch, groups, features), and heeding a group has a price.
    """

    def __init__(
        self,
        inputs: Sequence[str],
        fixed: nn.Module | None = None,
        learned: nn.Module | None = None,
        *,
        sparse: bool = False,
    ) -> None:
        super().__init__()
        self.inputs, self.sparse = list(inputs), sparse
        self.fixed = nn.Identity() if fixed is None else fixed
        self.learned = nn.Identity() if learned is None else learned


def numbers(name: str, scale: Sequence[float] | float = 1.0) -> Sense:
    """A float32 vector, divided by its usual size."""
    return Sense([name], _Scaled(scale))


def sound(name: str, samples: int, width: int = 48) -> Sense:
    """A stereo waveform, int16 (samples, 2), by the differences between its two ears."""
    cochlea = Cochlea()
    features = cochlea(torch.zeros(1, samples, 2, dtype=torch.int16)).shape[1]
    layers = nn.Linear(features, 2 * width), nn.SiLU(), nn.Linear(2 * width, width), nn.SiLU()
    return Sense([name], cochlea, nn.Sequential(*layers))


def picture(name: str, shape: Sequence[int], rows: slice, columns: slice) -> Sense:
    """A part of a picture, uint8 (height, width, channels), by convolutions.

    The features are (columns / 4, 32): in a first-person view, a column is a direction.
    """
    crop = _Crop(rows, columns)
    _, height, _, channels = crop(torch.empty(1, *shape)).shape
    return Sense([name], crop, _Columns(channels, height))


class _Scaled(nn.Module):
    scale: Tensor

    def __init__(self, scale: Sequence[float] | float) -> None:
        super().__init__()
        self.register_buffer("scale", torch.tensor(scale, dtype=torch.float32))

    def forward(self, values: Tensor) -> Tensor:
        return values / self.scale


class _Crop(nn.Module):
    def __init__(self, rows: slice, columns: slice) -> None:
        super().__init__()
        self.rows, self.columns = rows, columns

    def forward(self, pictures: Tensor) -> Tensor:
        return pictures[:, self.rows, self.columns]


class _Columns(nn.Module):
    def __init__(self, channels: int, height: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv2d(channels, 16, 4, stride=2, padding=1),
            nn.ReLU(inplace=True),
            nn.Conv2d(16, 32, 3, stride=2, padding=1, bias=False),
            nn.BatchNorm2d(32),
            nn.ReLU(inplace=True),
            nn.Conv2d(32, 32, ((height // 2 + 1) // 2, 3), padding=(0, 1), bias=False),
            nn.BatchNorm2d(32),
            nn.ReLU(inplace=True),
        )

    def forward(self, pixels: Tensor) -> Tensor:
        seen: Tensor = self.layers(pixels.float().div_(32).sub_(1.5).permute(0, 3, 1, 2))
        return seen.flatten(2).transpose(1, 2)
