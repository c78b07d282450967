"""Writing what passes the proxy: a file for each client, whole at any moment."""

import gzip
import logging
import re
import threading
import time
from collections import defaultdict, deque
from pathlib import Path

from robocup_bridge.errors import RecordingError
from robocup_bridge.recording import HEADING, Datagram, Direction, as_line

_PERIOD_S, _MOST_DELAY_S = 0.4, 0.2  # Together, about the most that a kill loses.
_LULL_S = 0.002
_SEATED = re.compile(rb"\((init|reconnect) ([lr]) (\d\d?\b)?")
_NUMBER_WANTED = re.compile(rb" (\d\d?) *\)")
_MATCH = re.compile(r"match([0-9]+)")
_SIDES = {b"l": "left", b"r": "right"}
_logger = logging.getLogger(__name__)


class Track:
    """One client's file."""

    def __init__(self, who: str, path: Path) -> None:
        self.who, self.path, self.written = who, path, 0
        self._has_failed = False

    def write(self, passed: list[tuple[float, Direction, bytes]]) -> None:
        """Append datagrams as a gzip member of their own, which leaves the file whole."""
        if self._has_failed:  # Nothing could be read after a member that was cut short.
            return
        lines = [as_line(Datagram(ms, self.who, way, _trimmed(data))) for ms, way, data in passed]
        member = gzip.compress("".join(lines if self.written else [HEADING, *lines]).encode(), 3)
        self._has_failed = True
        with self.path.open("ab" if self.written else "xb") as file:
            file.write(member)
        self._has_failed, self.written = False, self.written + len(lines)


class Tape:
    """Writes in a thread of its own, so that a slow or full disk does not hold up the match.

    Files are named like match1-left7.jsonl.gz. The matches are numbered on from those in the
    folder, and the next begins when the server gives out a shirt for a second time.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.tracks: dict[Path, Track] = {}
        self._folder, self._start_s = folder, time.monotonic()
        earlier = (_MATCH.match(path.name) for path in folder.iterdir())
        self._match = 1 + max((int(found[1]) for found in earlier if found), default=0)
        self._waiting: deque[tuple[Track, Direction, bytes, float]] = deque()
        self._failure: OSError | None = None
        self._is_ending = threading.Event()
        self._writer = threading.Thread(target=self._write_all)
        self._writer.start()

    def track(self, role: str, request: bytes, answer: bytes, asked_s: float) -> Track | None:
        """Begin to record a client that the server has seated. Monitors are not recorded."""
        if b"(dispinit" in request:
            return None
        who, is_new_shirt = _name(role, request, answer)
        if is_new_shirt and self._path(who) in self.tracks:
            self._match += 1
        path = self._path(who)
        track = self.tracks.setdefault(path, Track(who, path))
        self.add(track, "send", request, asked_s)
        _logger.info("Recording %s", path)
        return track

    def add(self, track: Track, direction: Direction, data: bytes, time_s: float) -> None:
        self._waiting.append((track, direction, data, time_s))

    def close(self) -> None:
        self._is_ending.set()
        self._writer.join()
        if self._failure:
            raise RecordingError(
                f"Not everything could be written in {self._folder}: {self._failure.strerror}.\n"
                "What came before is kept. Make room, or give another --out."
            )

    def _path(self, who: str) -> Path:
        return self._folder / f"match{self._match}-{who}.jsonl.gz"

    def _write_all(self) -> None:
        is_last = False
        while not is_last:
            is_last = self._is_ending.wait(_PERIOD_S)
            deadline_s = time.monotonic() + _MOST_DELAY_S
            self._wait_for_a_lull(deadline_s)
            batches = defaultdict(list)
            for _ in range(len(self._waiting)):
                track, direction, data, time_s = self._waiting.popleft()
                batches[track].append((round((time_s - self._start_s) * 1000, 2), direction, data))
            for track, passed in batches.items():
                self._wait_for_a_lull(deadline_s)
                try:
                    track.write(passed)
                except OSError as error:
                    if not self._failure:
                        _logger.error("Cannot write %s: %s.", track.path, error.strerror)
                    self._failure = error

    def _wait_for_a_lull(self, deadline_s: float) -> None:
        """Datagrams come in bursts, in which this thread should leave the interpreter alone."""
        while self._waiting and time.monotonic() < min(deadline_s, self._waiting[-1][-1] + _LULL_S):
            time.sleep(_LULL_S)


def _trimmed(data: bytes) -> bytes:
    """Krislet pads its commands to 4,096 bytes."""
    is_padded = data.startswith(b"(") and data.endswith(b"\0\0")
    return data.rstrip(b"\0") + b"\0" if is_padded else data


def _name(role: str, request: bytes, answer: bytes) -> tuple[str, bool]:
    """What to call a client, and whether it is a player who has joined for the first time."""
    if seated := _SEATED.match(answer):
        verb, side, number = seated.groups()
        if role == "coach":
            return f"coach_{_SIDES[side]}", False
        if number := number or b"".join(_NUMBER_WANTED.findall(request)[:1]):
            return f"{_SIDES[side]}{int(number)}", verb == b"init"
    return role, False
