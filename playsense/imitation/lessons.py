"""What a student has been shown, kept as features and not as raw observations."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import torch
from torch import Tensor

from playsense.tensor_files import Tensors, prefixed, under

_FRESH_WRONGNESS = 1.0


class Episode(NamedTuple):
    """Steps in a row, with a row for each. For a student with no memory, any steps at all."""

    features: Mapping[str, Tensor]  # From `Imitator.sense`.
    targets: Mapping[str, Tensor]  # By head.
    weights: Tensor | None = None  # How much each step matters, beside the others.


class Lessons:
    """Episodes, end to end. Each tensor has a row for each step, and spare rows after those.

    Args:
        memory_units: The student's.
        capacity: The steps to expect. More are taken, at the price of a copy.

    Attributes:
        features, targets: As in `Episode`.
        notes: "is_first" and "weight", and two from when the student last studied the step: its
            "wrongness" in amounts, and its "memory" afterwards. With that, a window of steps can
            begin in mid-episode without a run-up.
        rounds: The rows that each round of play added.
    """

    def __init__(self, memory_units: int, capacity: int = 0) -> None:
        self.features: dict[str, Tensor] = {}
        self.targets: dict[str, Tensor] = {}
        self.notes: dict[str, Tensor] = {}
        self.rounds: list[slice] = []
        self._tables = {"features": self.features, "targets": self.targets, "notes": self.notes}
        self._memory_units, self._capacity = memory_units, capacity
        self._size = 0

    def __len__(self) -> int:
        return self._size

    def add(self, episode: Episode) -> None:
        """Copy an episode in."""
        steps = len(next(iter(episode.features.values())))
        notes = {
            "is_first": torch.arange(steps) == 0,
            "weight": torch.ones(steps) if episode.weights is None else episode.weights,
            "memory": torch.zeros(steps, self._memory_units),
            "wrongness": torch.full((steps,), _FRESH_WRONGNESS),
        }
        self.extend(prefixed(features=episode.features, targets=episode.targets, notes=notes))

    @contextlib.contextmanager
    def round(self) -> Iterator[None]:
        """Count what the block adds as one round."""
        start = self._size
        yield
        self.rounds.append(slice(start, self._size))

    def rows(self, rows: slice) -> Tensors:
        """Return these rows of every table, with no copy."""
        return {name: table[rows] for name, table in prefixed(**self._tables).items()}

    def extend(self, steps: Tensors) -> None:
        """Copy in steps, in the form that `rows` gives."""
        start, self._size = self._size, self._size + len(steps["notes.weight"])
        if self._size > self._capacity:
            self._capacity = max(self._size, 2 * self._capacity)
        for part, table in self._tables.items():
            for name, rows in under(part, steps).items():
                old = table.get(name, rows[:0])
                if len(old) < self._size:
                    table[name] = rows.new_empty(self._capacity, *rows.shape[1:])
                    table[name][:start] = old[:start]
                table[name][start : self._size] = rows.detach()
