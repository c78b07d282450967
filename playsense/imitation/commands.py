"""Learning an expert's commands, and their parameters, from the flat-coloured images it saw."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from tqdm import tqdm

from playsense.imitation.heads import Amounts, Choice, Head
from playsense.imitation.keypoints import Keypoints
from playsense.imitation.learner import Learner, seeded
from playsense.imitation.lessons import Episode, Lessons
from playsense.imitation.network import Imitator, Tensors
from playsense.imitation.palette import find_palette
from playsense.imitation.senses import Sense
from playsense.imitation.settings import ImitationSettings

_PALETTE_EXAMPLES = 400


class Example(Protocol):
    """One decision of an expert. The images are asked for when needed, and never kept."""

    @property
    def label(self) -> int:
        """Which command it gave, counting from 0. Every label up to the highest must occur."""

    @property
    def parameters(self) -> Sequence[float]: ...

    def images(self) -> Mapping[str, NDArray[np.uint8]]:
        """What it saw, each (height, width, 3)."""


def learn(examples: Sequence[Example], settings: ImitationSettings) -> Imitator:
    """Find the pictures' colours, locate them in each example once, and fit a network to that."""
    with seeded(settings):
        labels = torch.tensor([example.label for example in examples])
        targets = command_targets(labels, _padded([example.parameters for example in examples]))
        senses = {"keypoints": _keypoints(examples)}
        imitator = Imitator(senses, command_heads(targets), _batch(examples[0]), settings)

        lessons = Lessons(settings.memory_units, len(examples))
        looking = tqdm(examples, "looking", unit="example", leave=False, disable=None)
        # One at a time is fastest: a picture's masks then stay in the processor's cache.
        for row, example in enumerate(looking):
            wanted = {name: target[row : row + 1] for name, target in targets.items()}
            lessons.add(Episode(imitator.sense(_batch(example)), wanted))
        Learner(imitator, settings).study(lessons, settings.updates)
    return imitator


def command_targets(labels: Tensor, parameters: Tensor, commands: int | None = None) -> Tensors:
    """Return the targets for commands, (steps,), and their parameters, (steps, parameters)."""
    given = torch.arange(commands or int(labels.max()) + 1) == labels[:, None]
    by_command = torch.where(given[..., None], parameters[:, None], torch.nan)
    return {"probabilities": labels, "parameters": by_command}


def command_heads(targets: Mapping[str, Tensor]) -> dict[str, Head]:
    """Return heads for targets such as these: a probability and parameters for each command."""
    parameters = targets["parameters"]
    return {"probabilities": Choice(parameters.shape[1]), "parameters": Amounts.like(parameters)}


def _keypoints(examples: Sequence[Example]) -> Sense:
    some = torch.randperm(len(examples))[:_PALETTE_EXAMPLES].tolist()
    palette = find_palette(image for index in some for image in examples[index].images().values())
    images = examples[0].images()
    sizes = [image.shape[:2] for image in images.values()]
    return Sense(list(images), Keypoints(palette, sizes), sparse=True)


def _batch(example: Example) -> Tensors:
    return {name: torch.from_numpy(image)[None] for name, image in example.images().items()}


def _padded(rows: Sequence[Sequence[float]]) -> Tensor:
    """Rows of any length as one tensor, with NaN where a command has no such parameter."""
    width = max(1, *map(len, rows))
    return torch.tensor([[*row, *[torch.nan] * (width - len(row))] for row in rows]).float()
