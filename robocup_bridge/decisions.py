"""What the players in a recording decided, each command beside the `see` that prompted it."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from robocup_bridge.errors import ProtocolError
from robocup_bridge.habits import Habits
from robocup_bridge.percept import Side
from robocup_bridge.protocol import Message, parse
from robocup_bridge.protocol.commands import (
    Batch,
    BodyCommand,
    ChangeView,
    Init,
    Reconnect,
    SynchSee,
)
from robocup_bridge.protocol.message import UNSTATED_VERSION
from robocup_bridge.protocol.replies import Joined, Rejoined
from robocup_bridge.protocol.see import See
from robocup_bridge.recording import read_recording

_UNNEEDED = (b"(sense_body", b"(fullstate", b"(see_global")  # Frequent, and slow to parse.
_logger = logging.getLogger(__name__)


class Decision(NamedTuple):
    who: str
    side: Side
    team: str
    see: See
    command: BodyCommand
    habits: Habits  # But for the rate of decisions, which no single one shows.
    ms_since_previous: float | None


def read_decisions(path: str | os.PathLike[str]) -> Iterator[Decision]:
    """Every dash, turn and kick in a recording, with the player's latest `see` before it."""
    players: dict[str, _Follower] = defaultdict(_Follower)
    malformed = 0
    for datagram in read_recording(path):
        if datagram.data.startswith(_UNNEEDED):
            continue
        try:
            message = parse(datagram.data)
        except ProtocolError:
            malformed += 1
            if datagram.direction == "recv":  # It may have been a newer `see`.
                players[datagram.who].see = None
            continue
        for part in message.commands if isinstance(message, Batch) else (message,):
            if decision := players[datagram.who].follow(part, datagram.who, datagram.ms):
                yield decision
    if malformed:
        _logger.warning("%s: left out %d malformed datagrams.", path, malformed)


@dataclass
class _Follower:
    """What is known so far of one recorded client."""

    request: Init | Reconnect | None = None  # It counts only once the server has accepted it.
    side: Side | None = None
    team: str | None = None
    see: See | None = None
    habits: Habits = field(default_factory=Habits)
    decided_ms: float | None = None

    def follow(self, message: Message, who: str, ms: float) -> Decision | None:
        match message:
            case See():
                self.see = message
            case Init() | Reconnect():
                self.request = message
            case Joined(side) | Rejoined(side) if self.request:
                self.side, self.team, self.see = side, self.request.team, None
                if isinstance(self.request, Init):
                    self.habits = Habits(protocol=max(self.request.version or UNSTATED_VERSION, 1))
            case ChangeView(width, quality):
                self.habits = replace(self.habits, view_width=width, view_quality=quality or "high")
            case SynchSee():
                self.habits = replace(self.habits, synch_see=True)
            case _ if isinstance(message, BodyCommand) and self.side and self.team and self.see:
                pause = None if self.decided_ms is None else ms - self.decided_ms
                self.decided_ms = ms
                return Decision(who, self.side, self.team, self.see, message, self.habits, pause)
        return None
