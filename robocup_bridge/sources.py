"""Finding recordings and logs, and reading either as its players' events."""

import contextlib
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

from robocup_bridge.errors import RecordingError, shown
from robocup_bridge.logs import LOG_SUFFIXES, log_pair, read_logs
from robocup_bridge.recording.datagrams import RECORDING_SUFFIXES, read_recording
from robocup_bridge.recording.events import read_recorded
from robocup_bridge.recording.lines import read_lines
from robocup_bridge.traffic import EVERYBODY, Cast, Event

_logger = logging.getLogger(__name__)


def find_sources(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The files among `paths` and at any depth of the folders, each once. An .rcg stands for a pair
    of logs."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise RecordingError(
                f"There is no recording at {shown(path)}. Give a file or a folder."
            )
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
    """What is of no use, such as the logs of a false start, is left out with a warning."""
    found: list[Path] = []
    complaints: list[Exception] = []
    for path in sorted(_candidates(folder, complaints.append)):
        try:
            if _source(path) == path:
                next(read_events(path, body=False) if _is_log(path) else read_recording(path), None)
                found.append(path)
        except (RecordingError, OSError) as error:
            complaints.append(error)
    if not found:
        raise next(iter(complaints), None) or RecordingError(
            f"The folder {shown(folder)} holds no recording (.jsonl) and no logs (.rcg with "
            ".rcl), gzipped or not."
        )
    for complaint in complaints:
        _logger.warning("Left out: %s", str(complaint).partition("\n")[0])
    if len(set(map(_is_log, found))) == 2:
        _logger.warning(
            "%s holds recordings and logs. A match in both counts twice.", shown(folder)
        )
    return found


def _candidates(folder: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """Hidden folders hold drafts and backups. Links are followed, but not round in a circle."""
    visited = set()
    for parent, children, names in os.walk(folder, onerror=on_error, followlinks=True):
        visited.add(Path(parent).resolve())
        children[:] = [
            name
            for name in children
            if not name.startswith(".") and Path(parent, name).resolve() not in visited
        ]
        for name in names:
            path = Path(parent, name)
            is_named_so = name.lower().endswith(RECORDING_SUFFIXES + LOG_SUFFIXES)
            if not is_named_so or name.startswith("."):
                continue
            # A link that leads nowhere is let through, to be complained of. A pipe would block.
            if not path.exists() or (path.is_file() and not _is_copy(path)):
                yield path


def _is_copy(path: Path) -> bool:
    """Whether it lies beside what was unpacked from it, and so would count twice."""
    if path.suffix.lower() != ".gz" or _is_log(path) or not path.with_suffix("").is_file():
        return False
    with contextlib.suppress(RecordingError, OSError):
        lines = zip_longest(read_lines(path), read_lines(path.with_suffix("")))
        return all(packed == unpacked for packed, unpacked in lines)
    return False
