"""One independent, seeded part of an experiment."""

import abc
import contextlib
import dataclasses
import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

LOG = "log.txt"
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "CUDA_VISIBLE_DEVICES": "",
}
"""A run has one core and no GPU, so that the order of a sum does not depend on the machine."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Run(abc.ABC):
    """Its fields are all that its result depends on: JSON values, dataclasses, tuples and paths.

    A path is a file to read. It counts by its content, and travels to wherever the run is done.
    """

    REVISION: ClassVar[int] = 1
    """To be raised when the same fields come to give another result."""
    TEMPORARY: ClassVar[tuple[str, ...]] = ()
    """The files in its folder that serve only to resume it."""

    seed: int

    @property
    @abc.abstractmethod
    def name(self) -> str:
        """A few words with hyphens, for its folder."""

    @property
    @abc.abstractmethod
    def expected_seconds(self) -> float:
        """About how long it takes on one core."""

    @abc.abstractmethod
    def perform(self, folder: Path) -> dict[str, Any]:
        """Return a result for JSON. `folder` is kept, and may hold an interrupted attempt."""

    def identity(self) -> dict[str, Any]:
        """Return what tells this run from every other, as JSON holds it."""
        settings = json.loads(json.dumps(dataclasses.asdict(self), default=digest_of))
        return {"kind": type(self).__name__, "revision": self.REVISION, "settings": settings}


def attempt(run: Run, folder: Path) -> dict[str, Any]:
    """Perform a run, with its progress bars and warnings going to a log in its folder."""
    with (folder / LOG).open("a", encoding="utf-8") as log, contextlib.redirect_stderr(log):
        return run.perform(folder)


def with_files(value: Any, change: Callable[[Path], Path]) -> Any:
    """Return a run, or a part of one, with `change` made to each of its paths."""
    if isinstance(value, Path):
        return change(value)
    if type(value) is tuple:
        return tuple(with_files(each, change) for each in value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        parts = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return type(value)(**{name: with_files(part, change) for name, part in parts.items()})
    return value


def digest_of(path: Path) -> str:
    """Return what stands for a file's content."""
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
