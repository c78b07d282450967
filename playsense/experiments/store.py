"""Where each run's files and result are kept."""

import hashlib
import json
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Generic, NamedTuple, Self, TypeVar

from onnx_policy.files import locking, replacing
from playsense.errors import UsageError
from playsense.experiments.run import Run

FORMAT_VERSION = 1
RESULT = "result.json"

AnyRun = TypeVar("AnyRun", bound=Run)


class Finished(NamedTuple, Generic[AnyRun]):
    """A run, what it returned, and where its files are."""

    run: AnyRun
    result: dict[str, Any]
    folder: Path


class Slot(NamedTuple):
    """A run's folder. Its name ends in a digest, so a run with other settings has another."""

    run: Run
    identity: dict[str, Any]
    folder: Path

    @classmethod
    def of(cls, run: Run, out: Path) -> Self:
        """Return the slot of a run in an experiment's folder."""
        identity = run.identity()
        digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()
        return cls(run, identity, out / "runs" / f"{run.name}-{digest[:12]}")

    @property
    def is_finished(self) -> bool:
        """The result is written last, and at one stroke."""
        return (self.folder / RESULT).exists()

    def lock(self) -> AbstractContextManager[None]:
        """Return a lock, under which one command at a time works in the folder."""
        self.folder.mkdir(parents=True, exist_ok=True)
        return locking(self.folder / ".lock")

    def finish(self, result: dict[str, Any]) -> None:
        """Store the result."""
        record = {"format_version": FORMAT_VERSION, "run": self.identity, "result": result}
        with replacing(self.folder / RESULT) as draft:
            draft.write_text(json.dumps(record) + "\n")
        for name in self.run.TEMPORARY:
            (self.folder / name).unlink(missing_ok=True)

    def read(self) -> Finished[Any]:
        """Return what was stored."""
        try:
            record = json.loads((self.folder / RESULT).read_bytes())
        except ValueError:
            record = None
        match record:
            case {"format_version": int(version)} if version > FORMAT_VERSION:
                raise UsageError(f"{self.folder} is from a newer playsense. Upgrade to read it.")
            case {"run": self.identity, "result": dict(result)}:
                return Finished(self.run, result, self.folder)
        raise UsageError(
            f"{self.folder / RESULT} is damaged, or is the result of another run.\n"
            "Move its folder away, and the run is done again."
        )
