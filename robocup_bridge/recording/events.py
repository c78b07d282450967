"""From a recording's datagrams to its players' events."""

import logging
from collections.abc import Iterator
from pathlib import Path

from robocup_bridge import traffic
from robocup_bridge.errors import ProtocolError, RecordingError, shown
from robocup_bridge.percept import MAX_PLAYERS
from robocup_bridge.protocol import Message, parse
from robocup_bridge.protocol.codec import unwrap
from robocup_bridge.protocol.commands import Init, Reconnect
from robocup_bridge.protocol.replies import Hear, Joined, Rejoined
from robocup_bridge.recording.datagrams import Datagram, read_recording
from robocup_bridge.traffic import Cast, Event, Player

MAX_CLIENTS = 10_000  # In one file. A match has 25.

_SHIRTS = range(1, MAX_PLAYERS + 1)
_SEATING = (b"(init ", b"(reconnect ")
_logger = logging.getLogger(__name__)


def read_recorded(path: Path, cast: Cast, body: bool) -> Iterator[Event]:
    """As `sources.read_events`."""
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
                if seating.size > MAX_CLIENTS:
                    raise RecordingError(
                        f"{shown(path)} holds more than {MAX_CLIENTS:,} clients. Split it by match."
                    )
            elif player and direction == "send":
                for command in traffic.commands_in(text):
                    yield Event(ms, player, command)
            elif player and (text.startswith(needed) or _is_a_call(text)):
                message = parse(text)
                if isinstance(message, Hear) and traffic.begins_a_shoot_out(message.text):
                    del seating.players[who]
                else:
                    yield Event(ms, player, message)
        except ProtocolError:
            if player:
                malformed += 1
                if direction == "recv":  # It may have been a newer `see`.
                    yield Event(ms, player, None)
    if malformed:
        _logger.warning("%s: left out %d malformed datagrams.", shown(path), malformed)


def _is_a_call(text: bytes) -> bool:
    return text.startswith(b"(hear ") and text.split(b" ", 3)[2:3] == [b"referee"]


class _Seating:
    """Which of a recording's clients are players of the cast."""

    def __init__(self, cast: Cast) -> None:
        self.players: dict[str, Player] = {}
        self._cast = cast
        self._requests: dict[str, Init | Reconnect] = {}  # They count once the server accepts them.
        self._shirts: dict[tuple[str, int], Player] = {}

    @property
    def size(self) -> int:
        return max(len(self._requests), len(self._shirts))

    def follow(self, datagram: Datagram, message: Message) -> Iterator[Event]:
        who = datagram.who
        match message, self._requests.get(who):
            case Init() | Reconnect() as request, _:
                self._requests[who] = request
                return
            case Joined(side, number, mode), Init() as request if number in _SHIRTS:
                player = self._shirts[request.team, number] = traffic.seated(
                    who, side, number, request
                )
            case Rejoined(side, mode), Reconnect(team, number) if number in _SHIRTS:
                earlier = self._shirts.get((team, number)) or traffic.seated(
                    who, side, number, Init(team)
                )
                player = earlier._replace(who=who)
            case _:
                return
        self.players.pop(who, None)
        if player in self._cast:
            self.players[who] = player
            yield Event(datagram.ms, player, Joined(side, number, mode))
