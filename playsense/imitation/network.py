"""The imitator: colour keypoints of every image, then one small network over them all."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from playsense.imitation.keypoints import ColourMoments, describe
from playsense.imitation.palette import Palette


class Encoder(nn.Module):
    """Named images to features, (batch, keypoints, features). Gradient descent leaves it alone."""

    def __init__(self, palette: Palette, sizes: Mapping[str, tuple[int, ...]]) -> None:
        super().__init__()
        self.names = list(sizes)
        self.moments = nn.ModuleList(ColourMoments(palette, *size) for size in sizes.values())

    def forward(self, images: Mapping[str, Tensor]) -> Tensor:
        found = [find(images[name]) for name, find in zip(self.names, self.moments, strict=True)]
        return describe(torch.cat(found, dim=1))


class Choice(NamedTuple):
    logits: Tensor  # (batch, commands)
    parameters: Tensor  # (batch, commands, parameters), each command's in its own units.


class Chooser(nn.Module):
    """Features to a score for each command, and the parameters to give it if it wins.

    Args:
        keypoints, features: The shape of what the encoder gives for one example.
        centre, spread: The usual value and the size of each parameter, (commands, parameters).
    """

    centre: Tensor
    spread: Tensor

    def __init__(
        self, keypoints: int, features: int, centre: Tensor, spread: Tensor, hidden_units: int
    ) -> None:
        super().__init__()
        self.keypoints = keypoints
        self.register_buffer("centre", centre)
        self.register_buffer("spread", spread)
        self.first = nn.Linear(keypoints * features, hidden_units)
        self.rest = nn.Sequential(
            nn.SiLU(),
            nn.Linear(hidden_units, hidden_units),
            nn.SiLU(),
            nn.Linear(hidden_units, len(centre) + centre.numel()),
        )

    def forward(self, features: Tensor) -> Choice:
        outputs = self.rest(self.first(features.flatten(1)))
        logits, scaled = outputs.split([len(self.centre), self.centre.numel()], dim=1)
        return Choice(logits, self.centre + self.spread * scaled.unflatten(1, self.centre.shape))

    def reliance(self) -> Tensor:
        """How strongly each keypoint is wired in, (keypoints,)."""
        weights = self.first.weight.unflatten(1, (self.keypoints, -1))
        reliance: Tensor = torch.linalg.vector_norm(weights, dim=(0, 2))
        return reliance


class Imitator(nn.Module):
    """The whole policy, from raw images."""

    def __init__(self, encoder: Encoder, chooser: Chooser) -> None:
        super().__init__()
        self.encoder = encoder
        self.chooser = chooser

    def forward(self, **images: Tensor) -> dict[str, Tensor]:
        choice = self.chooser(self.encoder(images))
        return {"probabilities": choice.logits.softmax(dim=1), "parameters": choice.parameters}
