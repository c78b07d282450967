"""Going on from where an interrupted training stopped, to the very same weights.

A run is known by a digest of its settings and of its first lessons, which are found again from
the recordings. Lessons from play cannot be, so each round's are stored, once.
"""

import contextlib
import hashlib
import json
import logging
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.optim.lr_scheduler import LRScheduler

from onnx_policy.files import sweep
from playsense import tensor_files
from playsense.imitation.lessons import Lessons
from playsense.imitation.network import Imitator
from playsense.tensor_files import moments_of, prefixed, restore_moments, under, write_tensors

FORMAT_VERSION = 1
SAVE_EVERY_S = 10.0

_SCHEDULED = ("lr", "betas")  # What a schedule changes in its optimiser.
_logger = logging.getLogger(__name__)


class Shelf(NamedTuple):
    """Where the checkpoints on the way to one policy file are kept."""

    folder: Path
    recipe: Mapping[str, Any]  # What tells runs apart, besides settings and lessons.


@contextlib.contextmanager
def resumable(out: str | os.PathLike[str], **recipe: Any) -> Iterator[Shelf]:
    """Yield the shelf for a block that trains and writes `out`. It is cleared if that succeeds.

    Args:
        recipe: As JSON values, whatever changes the rounds of DAgger, such as their length.
    """
    folder = Path(f"{os.fspath(out)}.checkpoint")
    yield Shelf(folder, recipe)
    for file in folder.glob("run-*.safetensors"):
        file.unlink(missing_ok=True)
    sweep(folder)
    with contextlib.suppress(OSError):
        folder.rmdir()


class Checkpoint:
    """The files of one run. It reads and sets the state of what it is given.

    Args:
        identity: As JSON values, all else that the result depends on.
    """

    def __init__(
        self,
        shelf: Shelf,
        identity: Mapping[str, Any],
        imitator: Imitator,
        schedule: LRScheduler,
        lessons: Lessons,
    ) -> None:
        self._weights, self._schedule, self._lessons = imitator.learned_state(), schedule, lessons
        given = lessons.rows(slice(0, len(lessons)))
        shapes = {name: x.shape for name, x in (self._weights | given).items()}
        digest = hashlib.sha256(json.dumps([shelf.recipe, identity, shapes]).encode())
        for rows in given.values():
            digest.update(rows.numpy().data)
        self._path = shelf.folder / f"run-{digest.hexdigest()[:16]}.safetensors"
        self._rounds_saved, self._saved_at = 0, time.monotonic()

    def load(self) -> None:
        """Take up the run, if some of it has been done."""
        if not self._path.exists():
            return
        schedule, lessons = self._schedule, self._lessons
        with self._reading(self._path) as (tensors, notes):
            self._rounds_saved = int(notes["rounds"])
            for number in range(self._rounds_saved):
                with self._reading(self._round_path(number)) as (rows, _), lessons.round():
                    lessons.extend(rows)
            for name, tensor in self._state().items():
                tensor.copy_(tensors[name])
            restore_moments(schedule.optimizer, under("optimiser", tensors))
            schedule.optimizer.param_groups[0].update(json.loads(notes["scheduled"]))
            schedule.last_epoch = int(notes["updates"])
            torch.set_rng_state(tensors["random"])
        _logger.warning(
            "Going on from update %s, as kept in %s.", notes["updates"], self._path.parent
        )

    def save_if_due(self) -> None:
        """Store the run, unless that was done a moment ago."""
        if time.monotonic() - self._saved_at < SAVE_EVERY_S:
            return
        for rows in self._lessons.rounds[self._rounds_saved :]:
            path = self._round_path(self._rounds_saved)
            write_tensors(path, self._lessons.rows(rows), FORMAT_VERSION)
            self._rounds_saved += 1
        optimiser = self._schedule.optimizer
        (group,) = optimiser.param_groups
        tensors = self._state() | prefixed(optimiser=moments_of(optimiser))
        write_tensors(
            self._path,
            tensors | {"random": torch.get_rng_state()},
            FORMAT_VERSION,
            rounds=str(self._rounds_saved),
            updates=str(self._schedule.last_epoch),
            scheduled=json.dumps({name: group[name] for name in _SCHEDULED if name in group}),
        )
        self._saved_at = time.monotonic()

    def _state(self) -> tensor_files.Tensors:
        notes = {name: rows[: len(self._lessons)] for name, rows in self._lessons.notes.items()}
        return prefixed(imitator=self._weights, notes=notes)

    def _round_path(self, number: int) -> Path:
        return self._path.with_stem(f"{self._path.stem}-round{number + 1}")

    def _reading(
        self, path: Path
    ) -> contextlib.AbstractContextManager[tuple[tensor_files.Tensors, dict[str, str]]]:
        remedy = f"Delete {path.parent} to start afresh."
        return tensor_files.reading_tensors(path, FORMAT_VERSION, remedy)
