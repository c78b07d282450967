"""Learning an expert's commands, and their parameters, from the flat-coloured images it saw."""

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import tqdm

from playsense.imitation.checkpoint import Shelf
from playsense.imitation.commander import KEYPOINTS, Commander, Orders
from playsense.imitation.dagger import dagger
from playsense.imitation.keypoints import Keypoints
from playsense.imitation.learner import Learner, seeded
from playsense.imitation.lessons import Episode, Lessons
from playsense.imitation.palette import find_palette
from playsense.imitation.settings import ImitationSettings

_PALETTE_EXAMPLES = 400
_FEW_EXAMPLES = 30_000  # Beyond so many, coincidences are rare, and the price of heeding falls.


class Example(Protocol):
    """One decision of an expert. The images are asked for when needed, and never kept."""

    @property
    def slots(self) -> Iterable[str]:
        """The same for every example."""

    def order(self, slot: str) -> tuple[int, Sequence[float]]:
        """Which command it gave, counting from 0, and with what parameters.

        Every label up to a slot's highest must occur.
        """

    @property
    def view(self) -> object:
        """The same object for examples that have the same images."""

    def images(self) -> Mapping[str, NDArray[np.uint8]]:
        """What it saw, each (height, width, 3)."""

    def numbers(self) -> Mapping[str, NDArray[np.float32]]:
        """What else it sensed, as vectors of values from -1 to 1."""


Practise: TypeAlias = Callable[[Commander, int, float], Iterable[Episode]]
"""Lets a student play a round, given its number and how often the teacher is to be obeyed."""


def learn(
    runs: Sequence[Sequence[Example]],
    settings: ImitationSettings,
    angles: Collection[tuple[str, int, int]] = (),
    practise: Practise | None = None,
    rounds: int = 1,
    steps_a_round: int = 0,
    *,
    centred: bool = False,
    shelf: Shelf | None = None,
) -> Commander:
    """Find the pictures' colours, locate them in each example once, and fit a network to that.

    Args:
        runs: Examples, in runs of consecutive decisions. Without a memory, they can be any.
        angles: The (slot, command, parameter) of each parameter that is a direction, in degrees.
        practise, rounds, steps_a_round: For DAgger: how to play, how often, and for how long.
        centred: Each picture is drawn round its centre, and in colours of its own.
        shelf: Where to keep a checkpoint, and to look for one.
    """
    with seeded(settings):
        examples = list(itertools.chain.from_iterable(runs))
        sample = {slot: _orders(examples, slot) for slot in examples[0].slots}
        seen = examples[0].images(), examples[0].numbers()
        student = Commander(_keypoints(examples, centred), *seen, sample, angles, settings)
        steps = len(examples) + rounds * steps_a_round
        lessons = Lessons(settings.memory_units, steps)
        with tqdm(None, "looking", len(examples), unit="example", leave=False, disable=None) as bar:
            for run in runs:
                rows = slice(len(lessons), len(lessons) + len(run))
                orders = {slot: Orders(x[rows], y[rows]) for slot, (x, y) in sample.items()}
                lessons.add(student.episode(_features(student, run), orders))
                bar.update(len(run))

        sparsity = settings.sparsity * min(1.0, _FEW_EXAMPLES / steps)
        learner = Learner(student.imitator, replace(settings, sparsity=sparsity), shelf)
        if practise:
            dagger(learner, lessons, lambda *round_: practise(student, *round_), rounds)
        else:
            learner.study(lessons, settings.updates)
    return student


def _keypoints(examples: Sequence[Example], centred: bool) -> Keypoints:
    some = torch.randperm(len(examples))[:_PALETTE_EXAMPLES].tolist()
    pictures = list(zip(*(examples[index].images().values() for index in some), strict=True))
    if centred:
        palettes = list(map(find_palette, pictures))
    else:
        palettes = [find_palette(itertools.chain.from_iterable(pictures))] * len(pictures)
    return Keypoints(palettes, [first.shape[:2] for first, *_ in pictures], centred)


def _features(student: Commander, run: Sequence[Example]) -> dict[str, torch.Tensor]:
    distinct = {id(example.view): example for example in run}
    keypoints = student.look(example.images() for example in distinct.values())
    rows = {view: row for row, view in enumerate(distinct)}
    features = {KEYPOINTS: keypoints[[rows[id(example.view)] for example in run]]}
    for name in run[0].numbers():
        features[name] = torch.from_numpy(np.stack([example.numbers()[name] for example in run]))
    return features


def _orders(examples: Sequence[Example], slot: str) -> Orders:
    labels, rows = zip(*(example.order(slot) for example in examples), strict=True)
    width = max(1, *map(len, rows))
    padded = [[*row, *[torch.nan] * (width - len(row))] for row in rows]
    return Orders(torch.tensor(labels), torch.tensor(padded).float())
