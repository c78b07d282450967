"""What there is to learn from: recordings and the server's logs, found and read alike."""

import logging
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from robocup_bridge.errors import ProtocolError, RecordingError
from robocup_bridge.logs import LOG_SUFFIXES, log_pair, read_logs
from robocup_bridge.protocol import Message, parse
from robocup_bridge.protocol.codec import unwrap
from robocup_bridge.protocol.commands import Init, Reconnect
from robocup_bridge.protocol.replies import Joined, Rejoined
from robocup_bridge.recording import RECORDING_SUFFIXES, Datagram, read_recording
from robocup_bridge.traffic import EVERYBODY, Cast, Event, Player, commands_in, seated

_SEATING = (b"(init ", b"(reconnect ")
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
    return read_logs(path, cast, body) if _is_log(path) else _read_recorded(path, cast, body)


def _is_log(path: Path) -> bool:
    return path.name.lower().endswith(LOG_SUFFIXES)


def _source(file: Path) -> Path:
    return log_pair(file)[0] if _is_log(file) else file


def _search(folder: Path) -> list[Path]:
    found, complaints = [], []
    for path in sorted(folder.rglob("[!.]*")):
        if path.name.lower().endswith(RECORDING_SUFFIXES + LOG_SUFFIXES) and path.is_file():
            try:
                found.append(_source(path))
            except RecordingError as error:
                complaints.append(error)
    if complaints and not found:
        raise complaints[0]
    if not found:
        raise RecordingError(
            f"The folder {folder} holds no recording (.jsonl) and no logs (.rcg with .rcl), "
            "gzipped or not."
        )
    if complaints:
        _logger.warning("%s: left out %d logs that lack their other half.", folder, len(complaints))
    return found


def _read_recorded(path: Path, cast: Cast, body: bool) -> Iterator[Event]:
    needed = (b"(see ", b"(sense_body ") if body else (b"(see ",)
    seating = _Seating(cast)
    malformed = 0
    for datagram in read_recording(path):
        ms, who, direction, data = datagram
        player = seating.players.get(who)
        try:
            text = unwrap(data)
            if text.startswith(_SEATING):
                yield from seating.follow(datagram, parse(text))
            elif player and direction == "send":
                for command in commands_in(text):
                    yield Event(ms, player, command)
            elif player and (text.startswith(needed) or _is_a_call(text)):
                yield Event(ms, player, parse(text))
        except ProtocolError:
            if player:
                malformed += 1
                if direction == "recv":  # It may have been a newer `see`.
                    yield Event(ms, player, None)
    if malformed:
        _logger.warning("%s: left out %d malformed datagrams.", path, malformed)


def _is_a_call(text: bytes) -> bool:
    return text.startswith(b"(hear ") and text.split(b" ", 3)[2:3] == [b"referee"]


class _Seating:
    """Which of a recording's clients are players of the cast."""

    def __init__(self, cast: Cast) -> None:
        self.players: dict[str, Player] = {}
        self._cast = cast
        self._requests: dict[str, Init | Reconnect] = {}  # They count once the server accepts them.
        self._shirts: dict[tuple[str, int], Player] = {}

    def follow(self, datagram: Datagram, message: Message) -> Iterator[Event]:
        who = datagram.who
        match message, self._requests.get(who):
            case Init() | Reconnect() as request, _:
                self._requests[who] = request
                return
            case Joined(side, number, mode), Init() as request:
                player = self._shirts[request.team, number] = seated(who, side, number, request)
            case Rejoined(side, mode), Reconnect(team, number):
                earlier = self._shirts.get((team, number)) or seated(who, side, number, Init(team))
                player = earlier._replace(who=who)
            case _:
                return
        self.players.pop(who, None)
        if player in self._cast:
            self.players[who] = player
            yield Event(datagram.ms, player, Joined(side, number, mode))
