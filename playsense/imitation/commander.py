"""An imitator that gives commands with parameters, from flat-coloured images and some numbers."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from playsense.imitation.heads import Amounts, Choice
from playsense.imitation.keypoints import Keypoints
from playsense.imitation.lessons import Episode
from playsense.imitation.network import MEMORY, Imitator, Tensors
from playsense.imitation.palette import Palette
from playsense.imitation.senses import Sense
from playsense.imitation.settings import ImitationSettings

KEYPOINTS = "keypoints"


class Commander(nn.Module):
    """Gives "probabilities", (batch, commands), and "parameters", (batch, commands, width).

    A direction is learned as its cosine and sine, so that 179 and -179 degrees are neighbours.

    Args:
        images, numbers: One example's, for their names and shapes.
        labels, parameters: The expert's commands in a sample, (examples,) and (examples, width),
            for how common each is and what is usual. A missing parameter is NaN.
        angles: The (command, parameter) of each direction.
    """

    is_angle: Tensor

    def __init__(
        self,
        palette: Palette,
        images: Mapping[str, NDArray[np.uint8]],
        numbers: Mapping[str, NDArray[np.float32]],
        labels: Tensor,
        parameters: Tensor,
        angles: Collection[tuple[int, int]],
        settings: ImitationSettings,
    ) -> None:
        super().__init__()
        counts = labels.bincount()
        self.width = parameters.shape[1]
        self.register_buffer("is_angle", torch.zeros(len(counts), self.width, dtype=torch.bool))
        for command, parameter in angles:
            self.is_angle[command, parameter] = True
        # A run cannot be balanced by sampling. Full weights would make rare commands too eager.
        self._weights = counts.rsqrt() * len(labels) / counts.sqrt().sum()

        keypoints = Keypoints(palette, [image.shape[:2] for image in images.values()])
        senses = {KEYPOINTS: Sense(list(images), keypoints, sparse=True)}
        senses |= {name: Sense([name]) for name in numbers}
        amounts = Amounts.like(self._targets(labels, parameters)["parameters"])
        amounts.weight = 2.0  # Its loss is a mean over twice as many columns as parameters.
        heads = {"probabilities": Choice(len(counts)), "parameters": amounts}
        example = {name: torch.from_numpy(x)[None] for name, x in {**images, **numbers}.items()}
        self.imitator = Imitator(senses, heads, example, settings)
        self.eval()

    def forward(self, **inputs: Tensor) -> Tensors:
        return self.decide(self.imitator.sense(inputs), inputs.get(MEMORY))

    def look(self, examples: Iterable[Mapping[str, NDArray[np.uint8]]]) -> Tensor:
        """The keypoints in each example's images."""
        sense = self.imitator.senses[KEYPOINTS]
        assert isinstance(sense.fixed, Keypoints)
        return sense.fixed.glance([images[name] for name in sense.inputs] for images in examples)

    def decide(self, features: Mapping[str, Tensor], memory: Tensor | None) -> Tensors:
        outputs = self.imitator.decide(features, memory)
        plain, sine = outputs["parameters"].chunk(2, dim=-1)
        angle = torch.atan2(sine, plain + 1e-6) * (180 / torch.pi)
        return outputs | {"parameters": torch.where(self.is_angle, angle, plain)}

    def episode(self, features: Tensors, labels: Tensor, parameters: Tensor) -> Episode:
        """A lesson: what was sensed at each step of a run, and what the expert did."""
        return Episode(features, self._targets(labels, parameters), self._weights[labels])

    def _targets(self, labels: Tensor, parameters: Tensor) -> Tensors:
        is_angle, radians = self.is_angle[labels], parameters.deg2rad()
        plain = torch.where(is_angle, radians.cos(), parameters)
        wanted = torch.cat([plain, torch.where(is_angle, radians.sin(), torch.nan)], dim=1)
        given = torch.arange(len(self.is_angle)) == labels[:, None]
        by_command = torch.where(given[..., None], wanted[:, None], torch.nan)
        return {"probabilities": labels, "parameters": by_command}
