"""Recordings: JSON Lines of the datagrams as they passed, gzipped or not."""

import contextlib
import gzip
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from onnx_policy.files import replacing
from robocup_bridge.errors import RecordingError, shown
from robocup_bridge.recording.lines import read_lines, warn_of_cut

FORMAT_VERSION = 1
HEADING = json.dumps({"version": FORMAT_VERSION}) + "\n"

Direction: TypeAlias = Literal["send", "recv"]  # From the client's side.

RECORDING_SUFFIXES = (".jsonl", ".jsonl.gz")

_LONGEST_NAME, _LATEST_MS = 255, 1e15  # The second leaves room for times since 1970.


class Datagram(NamedTuple):
    ms: float  # Since the recording began.
    who: str  # The client, such as "left1".
    direction: Direction
    data: bytes


def read_recording(path: str | os.PathLike[str]) -> Iterator[Datagram]:
    """The datagrams in a file. One that was cut short gives what it has, and logs a warning."""
    lines = read_lines(Path(path))
    for number, line in lines:
        try:
            datagram = _read_line(line, path, number)
        except RecordingError:
            if line.startswith(b"{") and not line.endswith(b"}") and next(lines, None) is None:
                warn_of_cut(path, number)
                return
            raise
        if datagram:
            yield datagram


@contextlib.contextmanager
def writing_recording(path: str | os.PathLike[str]) -> Iterator[Callable[[Datagram], object]]:
    """Yield a function that adds a datagram. The gzipped file appears if the block succeeds."""
    with replacing(path) as draft, gzip.open(draft, "wt", 3, encoding="utf-8") as file:
        file.write(HEADING)
        yield lambda datagram: file.write(as_line(datagram))


def as_line(datagram: Datagram) -> str:
    ms, who, direction, data = datagram
    entry = {"ms": ms, "who": who, "dir": direction, "text": data.decode("latin-1")}
    return json.dumps(entry) + "\n"


def _read_line(line: bytes, path: object, number: int) -> Datagram | None:
    """A line's datagram, or None if the line only states the format's version."""
    try:
        entry = json.loads(line.decode())
        version = entry.get("version", FORMAT_VERSION)
        if version <= FORMAT_VERSION:
            if "version" in entry and "text" not in entry:
                return None
            ms, who, direction = float(entry["ms"]), str(entry["who"]), entry["dir"]
            is_a_name = len(who) <= _LONGEST_NAME and who.isprintable()
            if not (is_a_name and abs(ms) < _LATEST_MS and direction in ("send", "recv")):
                raise ValueError(entry)
            return Datagram(ms, who, direction, entry["text"].encode("latin-1"))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError, OverflowError):
        raise RecordingError(
            f"{shown(path)}, line {number} is not a recorded datagram: {repr(line[:40])[1:]}.\n"
            'Each line is a JSON object of "ms", "who", "dir" (send or recv) and "text" (Latin-1).'
        ) from None
    raise RecordingError(
        f"{shown(path)}: the recording is in format {version}, and this release reads up to "
        f"{FORMAT_VERSION}. Upgrade playsense."
    )
