"""The system of Floyd, Turner and Aha (2017), with ResNet-18 in the place of CaffeNet.

Each picture has an imitator of its own, which chooses a command from frozen ImageNet features.
The most confident of them is obeyed.
"""

import functools
import hashlib
from collections.abc import Iterable, Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from playsense.imitation.checkpoint import Shelf
from playsense.imitation.heads import Choice
from playsense.imitation.learner import Learner, seeded
from playsense.imitation.lessons import Episode, Lessons
from playsense.imitation.network import Imitator, Tensors
from playsense.imitation.senses import Sense
from playsense.imitation.settings import ImitationSettings

CHOICE = "probabilities"

_ANY_PICTURE = torch.zeros(1, 32, 32, 3, dtype=torch.uint8)  # Pooling takes every size.


class FrozenFeatures:
    """A backbone that is never shown the same picture twice.

    Attributes:
        known: The features of each picture so far, by its digest.
    """

    def __init__(self, backbone: nn.Module, known: Mapping[str, Tensor] | None = None) -> None:
        self.backbone, self.known = backbone, dict(known or {})

    def look(self, examples: Iterable[Mapping[str, NDArray[np.uint8]]]) -> Tensors:
        """Return (examples, features) for each picture's name."""
        rows = [{name: self._of(image) for name, image in images.items()} for images in examples]
        return {name: torch.stack([row[name] for row in rows]) for name in rows[0]}

    def _of(self, image: NDArray[np.uint8]) -> Tensor:
        digest = hashlib.sha256(image.tobytes()).hexdigest()
        if digest not in self.known:
            self.known[digest] = self.backbone(torch.from_numpy(image)[None])[0]
        return self.known[digest]


def make_chooser(
    name: str, backbone: nn.Module, commands: int, settings: ImitationSettings
) -> Imitator:
    """An untrained network from the picture with this name to a confidence in each command."""
    senses = {name: Sense([name], fixed=backbone)}
    return Imitator(senses, {CHOICE: Choice(commands)}, {name: _ANY_PICTURE}, settings)


def learn_choosers(
    backbone: nn.Module,
    features: Tensors,
    labels: Tensor,
    settings: ImitationSettings,
    shelf: Shelf | None = None,
) -> dict[str, Imitator]:
    """Train a network for each picture's features, with no regard to the others."""
    choosers = {}
    with seeded(settings):
        for name, rows in features.items():
            choosers[name] = make_chooser(name, backbone, int(labels.max()) + 1, settings)
            lessons = Lessons(memory_units=0)
            lessons.add(Episode({name: rows}, {CHOICE: labels}))
            Learner(choosers[name], settings, shelf).study(lessons, settings.updates)
    return choosers


class MostConfident(nn.Module):
    """A policy that gives, for each command, the highest confidence that a chooser has in it.

    The paper learns no parameters, and a player cannot turn without an angle. So every output but
    the choice is that of `assistant`, a policy that learned from the same examples.
    """

    def __init__(self, choosers: Iterable[Imitator], assistant: nn.Module) -> None:
        super().__init__()
        self.choosers, self.assistant = list(choosers), assistant
        self._parts = nn.ModuleList(self.choosers)
        self.eval()

    def forward(self, **inputs: Tensor) -> Tensors:
        features = {n: x for each in self.choosers for n, x in each.sense(inputs).items()}
        return {**self.assistant(**inputs), CHOICE: self.confidences(features)}

    def confidences(self, features: Tensors) -> Tensor:
        """(batch, commands), from the frozen features by picture."""
        each = (chooser.decide(features)[CHOICE] for chooser in self.choosers)
        return functools.reduce(torch.maximum, each)
