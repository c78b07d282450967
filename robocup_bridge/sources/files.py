"""Finding recordings and logs, and reading either as its players' events."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from robocup_bridge.errors import RecordingError
from robocup_bridge.logs import LOG_SUFFIXES, log_pair, read_logs
from robocup_bridge.recording.datagrams import RECORDING_SUFFIXES
from robocup_bridge.recording.events import read_recorded
from robocup_bridge.traffic import (
    EVERYBODY,
    Cast,
    Event,
)

_logger = logging.getLogger(__name__)


def find_sources(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The files among `paths` and at any depth of the folders, each once. An .rcg stands for a pair
    of logs."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise RecordingError(f"There is no recording at {path}. Give a file or a folder.")
        files = _search(path) if path.is_dir() else [_source(path)]
        found.update({file.resolve(): file for file in files})
    if not found:
        raise RecordingError("No recording was named. Give one or more files or folders.")
    return list(found.values())


def read_events(
    path: str | os.PathLike[str], cast: Cast = EVERYBODY, body: bool = True
) -> Iterator[Event]:
    """What the players of `cast` were told and what they did, in a recording or a pair of logs.

    A player's events begin with `Joined`. The referee's `Hear`, `See`, the commands and, with
    `body`, `SenseBody` then come in the order in which the player met them.
    """
    path = Path(path)
    return read_logs(path, cast, body) if _is_log(path) else read_recorded(path, cast, body)


def _is_log(path: Path) -> bool:
    return path.name.lower().endswith(LOG_SUFFIXES)


def _source(file: Path) -> Path:
    return log_pair(file)[0] if _is_log(file) else file


def _search(folder: Path) -> list[Path]:
    """Logs that are of no use, such as those of a false start, are left out with a warning."""
    found, complaints = [], []
    for path in sorted(folder.rglob("[!.]*")):
        if path.name.lower().endswith(RECORDING_SUFFIXES + LOG_SUFFIXES) and path.is_file():
            try:
                if (source := _source(path)) == path:
                    if _is_log(source):
                        next(read_events(source, body=False), None)
                    found.append(source)
            except RecordingError as error:
                complaints.append(error)
    if not found:
        raise next(iter(complaints), None) or RecordingError(
            f"The folder {folder} holds no recording (.jsonl) and no logs (.rcg with .rcl), "
            "gzipped or not."
        )
    for complaint in complaints:
        _logger.warning("Left out: %s", str(complaint).partition("\n")[0])
    if len(set(map(_is_log, found))) == 2:
        _logger.warning("%s holds recordings and logs. A match in both counts twice.", folder)
    return found
