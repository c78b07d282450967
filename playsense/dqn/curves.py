"""A training's curves, in TensorBoard's format.

Its own writer works in a thread, which on a full disk prints a traceback, and which a kill leaves
up to two minutes behind the checkpoint.
"""

import time
from collections.abc import Mapping
from pathlib import Path

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter


class Curves:
    """Adds to the curves in `folder`. Readers drop its earlier points from `first_step` on."""

    def __init__(self, folder: Path, first_step: int) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / f"events.out.tfevents.{time.time():.6f}"
        self._write(Event(step=first_step, file_version="brain.Event:2"))
        self._write(Event(step=first_step, session_log=SessionLog(status=SessionLog.START)))

    def add(self, step: int, points: Mapping[str, float]) -> None:
        """Write a point on each of some curves."""
        values = [Summary.Value(tag=name, simple_value=value) for name, value in points.items()]
        self._write(Event(step=step, summary=Summary(value=values)))

    def _write(self, event: Event) -> None:
        event.wall_time = time.time()
        try:
            with self._path.open("ab") as file:
                RecordWriter(file).write(event.SerializeToString())
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self._path)) from error


def read_returns(folder: Path) -> list[tuple[int, float]]:
    """Return the step on which each episode of a training ended, and its sum of rewards."""
    curves = EventAccumulator(str(folder), size_guidance={"scalars": 0}).Reload()  # 0 keeps all.
    return [(event.step, event.value) for event in curves.Scalars("episode/return")]
