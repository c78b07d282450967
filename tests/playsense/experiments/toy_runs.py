"""Runs for the tests. Workers import them, so they have a module of their own."""

import contextlib
import os
import random
import time
from dataclasses import dataclass
from pathlib import Path

from playsense.errors import UsageError
from playsense.experiments.run import Run


@dataclass(frozen=True, kw_only=True)
class Toy(Run):
    TEMPORARY = ("scratch",)
    name = "toy"
    expected_seconds = 600

    inputs: tuple[Path, ...] = ()
    scale: float = 1.0
    hold_up: str = ""  # If no such file exists, it writes its process id there, and stalls.
    stubborn: bool = False  # It then swallows the exception that is to stop it.

    def perform(self, folder):
        if self.scale < 0:
            raise UsageError("The scale is negative.")
        resumed = (folder / "scratch").exists()
        (folder / "scratch").touch()
        if self.hold_up and not (sign := Path(self.hold_up)).exists():
            sign.with_suffix(".new").write_text(str(os.getpid()))
            sign.with_suffix(".new").rename(sign)
            with contextlib.suppress(*[SystemExit] * self.stubborn):
                time.sleep(120)
            time.sleep(120 * self.stubborn)
        (folder / "joined").write_bytes(b"".join(path.read_bytes() for path in self.inputs))
        return {
            "number": self.scale * random.Random(self.seed).random(),
            "threads": os.environ["OPENBLAS_NUM_THREADS"],
            "resumed": resumed,
            "paths": list(map(str, (folder, *self.inputs))),
            "time": time.time(),
        }
