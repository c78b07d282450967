"""Doom recordings: a file for each life, with every observation and button as it was."""

import json
import os
import secrets
import time
import zipfile
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.live.game_setup import GameSetup
from hearing_plugin.live.loop import Step
from onnx_policy.files import replacing
from playsense.errors import UsageError

FORMAT_VERSION = 1
FILE_BYTES = 2**28  # A longer life goes on in the next file, which keeps memory flat.
MAX_FILE_BYTES = 4 * FILE_BYTES

_PACKINGS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED  # Others cannot be unpacked bit by bit.


class Recording(NamedTuple):
    """One file. Each array has a row for each step, but `buttons`, which has one for each tic."""

    setup: GameSetup
    player: str  # "person" or "teacher".
    observations: dict[str, NDArray[Any]]
    tics: NDArray[np.int64]  # How long each step lasted.
    buttons: NDArray[np.float64]

    def mean_buttons(self) -> NDArray[np.float64]:
        """Return each step's buttons, averaged over its tics."""
        return np.add.reduceat(self.buttons, np.cumsum(self.tics) - self.tics) / self.tics[:, None]


class Recorder:
    """Writes the steps of a match to new files in a folder. Use it in a `with` block.

    Attributes:
        setup: To be given before the first step.
        files, steps: How many have been recorded.
    """

    def __init__(self, folder: Path, player: str) -> None:
        self.files = self.steps = 0
        self.player = player
        self.setup: GameSetup | None = None
        self._stem = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
        self._life: list[Step] = []
        self._writer = ThreadPoolExecutor(1)  # Compressing a life takes longer than a tic.
        self._writing: list[Future[None]] = []

    def add(self, step: Step) -> None:
        """Keep one more step."""
        step_bytes = sum(array.nbytes for array in step.observation.values())
        if step.is_first or len(self._life) * step_bytes > FILE_BYTES:
            self._flush()
        self._life.append(step)
        self.steps += 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._writer:
            self._flush()
            self._wait_for(self._writing)

    def _flush(self) -> None:
        life, self._life = self._life, []
        if life:
            assert self.setup is not None
            self.files += 1
            path = Path(f"{self._stem}-{self.files:04}.npz")
            self._writing.append(self._writer.submit(_write, path, self.setup, self.player, life))
            self._wait_for(self._writing[:-2])

    def _wait_for(self, writes: list[Future[None]]) -> None:
        for write in list(writes):
            self._writing.remove(write)
            write.result()


def _write(path: Path, setup: GameSetup, player: str, life: list[Step]) -> None:
    about = {"format_version": FORMAT_VERSION, "player": player, "setup": setup.metadata()}
    arrays = {name: np.stack([step.observation[name] for step in life]) for name in setup.inputs()}
    arrays["tics"] = np.array([len(step.buttons) for step in life], np.int64)
    arrays["buttons"] = np.concatenate([step.buttons for step in life], dtype=np.float64)
    with replacing(path) as draft:
        np.savez_compressed(draft, allow_pickle=False, about=json.dumps(about), **arrays)


def find_recordings(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Return the files that these files and folders stand for."""
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        found = _recordings_in(path) if path.is_dir() else [path] * path.exists()
        if not found:
            raise UsageError(f"There is no recording at {path}. Make one: playsense doom record")
        files |= {file.resolve(): file for file in found}
    return list(files.values())


def _recordings_in(folder: Path) -> list[Path]:
    """Hidden files are passed over: our own drafts, and those that macOS leaves beside a copy."""
    return sorted(
        file
        for file in folder.rglob("*.[nN][pP][zZ]")
        if file.is_file() and not any(part[0] == "." for part in file.relative_to(folder).parts)
    )


def read_recording(path: Path) -> Recording:
    """Return a file's contents, checked."""
    with path.open("rb") as stream:
        try:
            return _parse(path, stream)
        except UsageError:
            raise
        except Exception as error:  # zipfile and NumPy have a dozen kinds of error for a bad file.
            raise UsageError(
                f"{path} is damaged, or is not a Doom recording: {error}\n"
                "Leave it out, and give files from: playsense doom record"
            ) from error


def _parse(path: Path, stream: BinaryIO) -> Recording:
    with zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > MAX_FILE_BYTES:
            raise ValueError(f"it unpacks to over {MAX_FILE_BYTES >> 20} MB")
        if any(member.compress_type not in _PACKINGS for member in members):
            raise ValueError("it is not packed as NumPy packs")

        def read(name: str) -> NDArray[Any]:
            with archive.open(f"{name}.npy") as member:
                array: NDArray[Any] = np.lib.format.read_array(member)
            return array

        about = json.loads(read("about").item())
        if about["format_version"] > FORMAT_VERSION:
            raise UsageError(f"{path} is from a newer playsense. Upgrade to read it.")
        setup = GameSetup.parse(about["setup"])
        observations = {name: read(name) for name in setup.inputs()}
        recording = Recording(setup, about["player"], observations, read("tics"), read("buttons"))
    _check(recording)
    return recording._replace(buttons=recording.buttons.astype(np.float64))


def _check(recording: Recording) -> None:
    setup, player, observations, tics, buttons = recording
    if not isinstance(player, str):
        raise ValueError("it names no player")
    if tics.dtype.kind != "i" or tics.ndim != 1 or not 1 <= tics.min() <= tics.max() < 2**31:
        raise ValueError("its steps have no proper lengths")
    if buttons.dtype.kind not in "fiub" or buttons.shape != (tics.sum(), len(setup.buttons)):
        raise ValueError("its buttons do not match its steps")
    for name, spec in setup.inputs().items():
        array = observations[name]
        if array.shape != (len(tics), *spec.shape) or array.dtype != spec.dtype:
            raise ValueError(f"its {name} is not as its set-up says")
    for name, array in {**observations, "buttons": buttons}.items():
        if array.dtype.kind == "f" and not (np.abs(array.astype(float)) < 2**32).all():
            raise ValueError(f"its {name} holds NaN or huge values")
