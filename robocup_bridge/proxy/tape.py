"""Writing what passes the proxy: a track for each client."""

import logging
import re
import threading
import time
from collections import defaultdict, deque
from pathlib import Path

from robocup_bridge.errors import RecordingError
from robocup_bridge.proxy.track import Track, name_client
from robocup_bridge.recording.datagrams import Direction

_PERIOD_S, _MOST_DELAY_S = 0.4, 0.2  # Together, about the most that a kill loses.
_LULL_S = 0.002
_BREAK_S = 2.0  # Between matches. A synchronous server waits 1.25 s for a slow client.
_MATCH = re.compile(r"match([0-9]+)")
_logger = logging.getLogger(__name__)


class Tape:
    """Writes in a thread of its own, so that a slow or full disk does not hold up the match.

    Files are named like match1-left7.jsonl.gz. The matches are numbered on from those in the
    folder. The next begins when a shirt is given out again, or all the players have fallen silent.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.tracks: dict[Path, Track] = {}
        self._folder, self._start_s = folder, time.monotonic()
        earlier = (_MATCH.match(path.name) for path in folder.iterdir())
        self._match = 1 + max((int(found[1]) for found in earlier if found), default=0)
        self._waiting: deque[tuple[Track, Direction, bytes, float]] = deque()
        self._latest_s, self._has_players = self._start_s, False
        self._failure: OSError | None = None
        self._is_ending = threading.Event()
        self._writer = threading.Thread(target=self._write_all, daemon=True)
        self._writer.start()

    def track(self, role: str, request: bytes, answer: bytes, asked_s: float) -> Track | None:
        """Begin to record a client that the server has seated. Monitors are not recorded."""
        if b"(dispinit" in request:
            return None
        who, is_new_shirt = name_client(role, request, answer)
        is_after_a_break = self._has_players and asked_s - self._latest_s > _BREAK_S
        if is_after_a_break and b"(reconnect" not in request:
            self._match, self._has_players = self._match + 1, False
        self._has_players |= is_new_shirt
        if is_new_shirt or self._path(who) not in self.tracks:
            while not _reserve(self._path(who)):
                self._match += 1
            self.tracks[self._path(who)] = Track(who, self._path(who))
        track = self.tracks[self._path(who)]
        self.add(track, "send", request, asked_s)
        _logger.info("Recording %s", track.path)
        return track

    def add(self, track: Track, direction: Direction, data: bytes, time_s: float) -> None:
        self._waiting.append((track, direction, data, time_s))
        self._latest_s = time_s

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
        while time.monotonic() < min(deadline_s, self._latest_s + _LULL_S):
            time.sleep(_LULL_S)


def _reserve(path: Path) -> bool:
    """False if the name is taken, by an earlier match or by another proxy."""
    try:
        path.touch(exist_ok=False)
    except OSError as error:  # The writer will meet any other error, and report it.
        return not isinstance(error, FileExistsError)
    return True
