"""Writing what passes the proxy: a track for each client."""

import contextlib
import logging
import re
import threading
import time
from collections import defaultdict, deque
from pathlib import Path

from robocup_bridge.errors import RecordingError, shown
from robocup_bridge.proxy.track import Track, name_client
from robocup_bridge.recording.datagrams import Direction

MAX_BACKLOG_BYTES = 2**28  # A league match in all takes about as much.

_BYTES_AN_ENTRY = 150  # Beside its datagram.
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
        self._bytes_in = self._bytes_out = 0  # Each is counted by one thread.
        self._failure: str | None = None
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
            self._begin(who)
        track = self.tracks[self._path(who)]
        self.add(track, "send", request, asked_s)
        _logger.info("Recording %s", shown(track.path))
        return track

    def add(self, track: Track, direction: Direction, data: bytes, time_s: float) -> None:
        if self._bytes_in - self._bytes_out > MAX_BACKLOG_BYTES:
            track.failure = "datagrams came faster than they could be written"
        if not track.failure:
            self._bytes_in += len(data) + _BYTES_AN_ENTRY
            self._waiting.append((track, direction, data, time_s))
        self._latest_s = time_s

    def close(self) -> None:
        self._is_ending.set()
        self._writer.join()
        if self._failure:
            raise RecordingError(
                f"Not everything could be written in {shown(self._folder)}: {self._failure}.\n"
                "What came before is kept. Make room, or give another --out."
            )

    def _begin(self, who: str) -> None:
        while True:
            with contextlib.suppress(FileExistsError):
                if (path := self._path(who)) not in self.tracks:
                    self.tracks[path] = Track(who, path)
                    return
            self._match += 1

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
                track.write(passed)
                self._bytes_out += sum(len(data) + _BYTES_AN_ENTRY for _, _, data in passed)
            for track in list(self.tracks.values()):
                if track.failure and not self._failure:
                    self._failure = track.failure
                    _logger.error("Cannot write %s: %s.", shown(track.path), track.failure)

    def _wait_for_a_lull(self, deadline_s: float) -> None:
        """Datagrams come in bursts, in which this thread should leave the interpreter alone."""
        while time.monotonic() < min(deadline_s, self._latest_s + _LULL_S):
            time.sleep(_LULL_S)
