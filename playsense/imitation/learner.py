"""Learning an expert's commands, and their parameters, from the images that it saw."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import cross_entropy, smooth_l1_loss
from tqdm import tqdm

from playsense.imitation.network import Chooser, Encoder, Imitator
from playsense.imitation.palette import find_palette
from playsense.imitation.settings import ImitationSettings

_PALETTE_EXAMPLES = 400
_BATCHES_A_DRAW = 200
_PRECISION = 0.01  # Below this share of a parameter's spread, an error counts by its square.


class Example(Protocol):
    """One decision of an expert. The images are asked for when needed, and never kept."""

    @property
    def label(self) -> int:
        """Which command it gave, counting from 0. Every label up to the highest must occur."""

    @property
    def parameters(self) -> Sequence[float]: ...

    def images(self) -> Mapping[str, NDArray[np.uint8]]:
        """What it saw, each (height, width, 3)."""


class _Lessons(NamedTuple):
    """Examples as tensors, with a row for each."""

    features: Tensor
    labels: Tensor
    parameters: Tensor


def learn(examples: Sequence[Example], settings: ImitationSettings) -> Imitator:
    """Find the pictures' colours, locate them in each example once, and fit a network to that."""
    settings.check()
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        encoder = _make_encoder(examples)
        features = _encode(encoder, examples)
        labels = torch.tensor([example.label for example in examples])
        parameters = _padded([example.parameters for example in examples])

        centre = _mean_by_label(parameters, labels)
        spread = _mean_by_label((parameters - centre[labels]).abs(), labels)
        _, keypoints, features_each = features.shape
        chooser = Chooser(keypoints, features_each, centre, spread, settings.hidden_units)
        _fit(chooser, _Lessons(features, labels, parameters), settings)
    return Imitator(encoder, chooser).eval()


def _make_encoder(examples: Sequence[Example]) -> Encoder:
    some = torch.randperm(len(examples))[:_PALETTE_EXAMPLES].tolist()
    palette = find_palette(image for index in some for image in examples[index].images().values())
    return Encoder(palette, {name: image.shape[:2] for name, image in examples[0].images().items()})


def _encode(encoder: Encoder, examples: Sequence[Example]) -> Tensor:
    def encode(example: Example) -> Tensor:
        # One at a time is fastest: a picture's masks then stay in the processor's cache.
        images = {name: torch.from_numpy(image)[None] for name, image in example.images().items()}
        return encoder.forward(images)[0]

    features = torch.empty(len(examples), *encode(examples[0]).shape)
    for index, example in enumerate(
        tqdm(examples, "looking", unit="example", leave=False, disable=None)
    ):
        features[index] = encode(example)
    return features


def _padded(rows: Sequence[Sequence[float]]) -> Tensor:
    """Rows of any length as one tensor, with NaN where a command has no such parameter."""
    width = max(1, *map(len, rows))
    return torch.tensor([[*row, *[torch.nan] * (width - len(row))] for row in rows]).float()


def _mean_by_label(values: Tensor, labels: Tensor) -> Tensor:
    each = [values[labels == label].nanmean(dim=0) for label in range(int(labels.max()) + 1)]
    return torch.stack(each).nan_to_num()


def _fit(chooser: Chooser, lessons: _Lessons, settings: ImitationSettings) -> None:
    optimiser = torch.optim.Adam(chooser.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, settings.learning_rate, settings.updates + 1, pct_start=0.1
    )
    batches = itertools.islice(_batches(chooser, lessons, settings.batch_size), settings.updates)
    for batch in tqdm(
        batches, "learning", settings.updates, unit="update", leave=False, disable=None
    ):
        command_loss, parameter_loss = _losses(chooser, batch)
        loss = (command_loss + parameter_loss).mean()
        loss += settings.sparsity * _cost_of_heeding(chooser)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()


def _batches(chooser: Chooser, lessons: _Lessons, size: int) -> Iterator[_Lessons]:
    """Half uniform, and half by how wrong the parameters still are, so that rare ones are learned.

    A wrong command earns no extra turns: it is often the expert's, who acted on an older picture.
    """
    while True:
        with torch.no_grad():
            wrongness = _losses(chooser, lessons)[1].clamp(1e-6, 1.0)
        drawn = torch.multinomial(wrongness + wrongness.mean(), _BATCHES_A_DRAW * size, True)
        for rows in drawn.split(size):
            yield _Lessons(*(column[rows] for column in lessons))


def _losses(chooser: Chooser, lessons: _Lessons) -> tuple[Tensor, Tensor]:
    """For each example, the loss on the choice of command and the loss on its parameters."""
    features, labels, wanted = lessons
    choice = chooser.forward(features)
    given = choice.parameters[torch.arange(len(labels)), labels]  # Only these have a teacher.
    error = (given - wanted.nan_to_num()) / chooser.spread[labels].clamp(min=1e-6)
    error = error * wanted.isfinite()
    # An absolute error follows the median, which a few stray commands do not drag.
    misses = smooth_l1_loss(error, torch.zeros_like(error), reduction="none", beta=_PRECISION)
    return cross_entropy(choice.logits, labels, reduction="none"), misses.mean(dim=1)


def _cost_of_heeding(chooser: Chooser) -> Tensor:
    """A concave group lasso: it cuts off keypoints that help a little, and spares the rest."""
    return (chooser.reliance() + 0.01).sqrt().sum()
