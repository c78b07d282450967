"""Learning an expert's commands, and their parameters, from the flat-coloured images it saw."""

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import tqdm

from playsense.imitation.commander import KEYPOINTS, Commander
from playsense.imitation.dagger import dagger
from playsense.imitation.learner import Learner, seeded
from playsense.imitation.lessons import Episode, Lessons
from playsense.imitation.palette import find_palette
from playsense.imitation.settings import ImitationSettings

_PALETTE_EXAMPLES = 400
_FEW_EXAMPLES = 30_000  # Beyond so many, coincidences are rare, and the price of heeding falls.


class Example(Protocol):
    """One decision of an expert. The images are asked for when needed, and never kept."""

    @property
    def label(self) -> int:
        """Which command it gave, counting from 0. Every label up to the highest must occur."""

    @property
    def parameters(self) -> Sequence[float]: ...

    @property
    def view(self) -> object:
        """The same object for examples in a row that have the same images."""

    def images(self) -> Mapping[str, NDArray[np.uint8]]:
        """What it saw, each (height, width, 3)."""

    def numbers(self) -> Mapping[str, NDArray[np.float32]]:
        """What else it sensed, as vectors of values from -1 to 1."""


Practise: TypeAlias = Callable[[Commander, int, float], Iterable[Episode]]
"""Lets a student play a round, given its number and how often the teacher is to be obeyed."""


def learn(
    runs: Sequence[Sequence[Example]],
    settings: ImitationSettings,
    angles: Collection[tuple[int, int]] = (),
    practise: Practise | None = None,
    rounds: int = 1,
    steps_a_round: int = 0,
) -> Commander:
    """Find the pictures' colours, locate them in each example once, and fit a network to that.

    Args:
        runs: Examples, in runs of consecutive decisions. Without a memory, a run can be one long.
        angles: The (command, parameter) of each parameter that is a direction, in degrees.
        practise, rounds, steps_a_round: For DAgger: how to play, how often, and for how long.
    """
    with seeded(settings):
        examples = list(itertools.chain.from_iterable(runs))
        student = _make_student(examples, angles, settings)
        steps = len(examples) + rounds * steps_a_round
        lessons = Lessons(settings.memory_units, steps)
        with tqdm(None, "looking", len(examples), unit="example", leave=False, disable=None) as bar:
            for run in runs:
                lessons.add(_episode(student, run))
                bar.update(len(run))

        sparsity = settings.sparsity * min(1.0, _FEW_EXAMPLES / steps)
        learner = Learner(student.imitator, replace(settings, sparsity=sparsity))
        if practise:
            dagger(learner, lessons, lambda *round_: practise(student, *round_), rounds)
        else:
            learner.study(lessons, settings.updates)
    return student


def _make_student(
    examples: Sequence[Example], angles: Collection[tuple[int, int]], settings: ImitationSettings
) -> Commander:
    some = torch.randperm(len(examples))[:_PALETTE_EXAMPLES].tolist()
    palette = find_palette(image for index in some for image in examples[index].images().values())
    first, (labels, parameters) = examples[0], _commands(examples, width=None)
    return Commander(palette, first.images(), first.numbers(), labels, parameters, angles, settings)


def _episode(student: Commander, run: Sequence[Example]) -> Episode:
    alike = [list(group) for _, group in itertools.groupby(run, lambda example: id(example.view))]
    keypoints = student.look(group[0].images() for group in alike)
    features = {KEYPOINTS: keypoints.repeat_interleave(torch.tensor(list(map(len, alike))), dim=0)}
    for name in run[0].numbers():
        features[name] = torch.from_numpy(np.stack([example.numbers()[name] for example in run]))
    return student.episode(features, *_commands(run, student.width))


def _commands(examples: Sequence[Example], width: int | None) -> tuple[torch.Tensor, torch.Tensor]:
    """The labels, and the parameters with NaN where a command has no such one."""
    rows = [example.parameters for example in examples]
    width = width or max(1, *map(len, rows))
    padded = torch.tensor([[*row, *[torch.nan] * (width - len(row))] for row in rows]).float()
    return torch.tensor([example.label for example in examples]), padded
