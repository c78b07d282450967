"""An imitator that gives commands with parameters, from flat-coloured images and some numbers."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from playsense.imitation.heads import Amounts, Choice, Head, Modes
from playsense.imitation.keypoints import Keypoints
from playsense.imitation.lessons import Episode
from playsense.imitation.network import MEMORY, Imitator, Tensors
from playsense.imitation.senses import Sense
from playsense.imitation.settings import ImitationSettings

KEYPOINTS = "keypoints"
MAIN = ""
"""The slot of the command that matters most. A slot is named by the prefix of its outputs."""

_SIDE_WEIGHT = 0.3  # Of any other slot, in the loss.


class Orders(NamedTuple):
    """An expert's commands in one slot, over some steps."""

    labels: Tensor  # (steps,)
    parameters: Tensor  # (steps, width), with NaN where a command has no such one.


class Commander(nn.Module):
    """Gives each slot's "probabilities" (batch, commands) and "parameters" (batch, commands, ...).

    Args:
        images, numbers: One example's, for their names and shapes.
        sample: By slot, for how common each command is and what is usual.
        angles: The (slot, command, parameter) of each direction.
    """

    def __init__(
        self,
        keypoints: Keypoints,
        images: Mapping[str, NDArray[np.uint8]],
        numbers: Mapping[str, NDArray[np.float32]],
        sample: Mapping[str, Orders],
        angles: Collection[tuple[str, int, int]],
        settings: ImitationSettings,
    ) -> None:
        super().__init__()
        self.slots = {
            name: _Slot(orders, [where for slot, *where in angles if slot == name])
            for name, orders in sample.items()
        }
        self._parts = nn.ModuleList(self.slots.values())
        # A run cannot be balanced by sampling. Full weights would make rare commands too eager.
        counts = sample[MAIN].labels.bincount()
        tempered = counts.rsqrt() * counts.sum() / counts.sqrt().sum()
        self._weights = tempered if settings.memory_units else torch.ones(len(counts))

        heads: dict[str, Head] = {}
        for name, slot in self.slots.items():
            weight, wanted = 1.0 if name == MAIN else _SIDE_WEIGHT, slot.targets(sample[name])
            heads[f"{name}probabilities"] = Choice(len(slot.is_angle), weight=weight)
            amounts = Amounts.like(wanted)
            amounts.weight = 2 * weight  # Its loss is a mean over twice as many columns.
            has_modes = settings.modes > 1
            heads[f"{name}parameters"] = Modes(amounts, settings.modes) if has_modes else amounts
        senses = {KEYPOINTS: Sense(list(images), keypoints, sparse=settings.sparsity > 0)}
        senses |= {name: Sense([name]) for name in numbers}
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
        for name, slot in self.slots.items():
            outputs[f"{name}parameters"] = slot(outputs[f"{name}parameters"])
        return outputs

    def episode(self, features: Tensors, orders: Mapping[str, Orders]) -> Episode:
        """A lesson: what was sensed at each step of a run, and what the expert did."""
        targets = {}
        for name, slot in self.slots.items():
            targets[f"{name}probabilities"] = orders[name].labels
            targets[f"{name}parameters"] = slot.targets(orders[name])
        return Episode(features, targets, self._weights[orders[MAIN].labels])


class _Slot(nn.Module):
    """A direction is learned as its cosine and sine, so 179 and -179 degrees are neighbours."""

    is_angle: Tensor

    def __init__(self, sample: Orders, angles: Iterable[list[int]]) -> None:
        super().__init__()
        commands, self.width = int(sample.labels.max()) + 1, sample.parameters.shape[1]
        self.register_buffer("is_angle", torch.zeros(commands, self.width, dtype=torch.bool))
        for command, parameter in angles:
            self.is_angle[command, parameter] = True

    def forward(self, amounts: Tensor) -> Tensor:
        plain, sine = amounts.chunk(2, dim=-1)
        return torch.where(self.is_angle, torch.atan2(sine, plain + 1e-6) * (180 / torch.pi), plain)

    def targets(self, orders: Orders) -> Tensor:
        """(steps, commands, 2 * width), with NaN for each command that was not given."""
        labels, parameters = orders
        is_angle, radians = self.is_angle[labels], parameters.deg2rad()
        plain = torch.where(is_angle, radians.cos(), parameters)
        wanted = torch.cat([plain, torch.where(is_angle, radians.sin(), torch.nan)], dim=1)
        given = torch.arange(len(self.is_angle)) == labels[:, None]
        return torch.where(given[..., None], wanted[:, None], torch.nan)
