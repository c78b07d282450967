"""What the players in a recording decided, each command beside the `see` that prompted it."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robocup_bridge.errors import ProtocolError
from robocup_bridge.habits import Habits
from robocup_bridge.listener import Listener, Scoreboard
from robocup_bridge.observation import BODY, Observation, feel
from robocup_bridge.percept import SENSES, Senses, Side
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
from robocup_bridge.views import VIEW_NAMES, Image, render_views

_UNNEEDED = (b"(fullstate", b"(see_global")  # Frequent, and slow to parse.
_logger = logging.getLogger(__name__)


class Decision(NamedTuple):
    who: str
    side: Side
    team: str
    see: See
    command: BodyCommand
    habits: Habits  # But for the rate of decisions, which no single one shows.
    ms_since_previous: float | None
    body: NDArray[np.float32] | None  # As in `observation.BODY_FEATURES`, if it was asked for.

    def images(self) -> dict[str, Image]:
        return dict(zip(VIEW_NAMES, render_views(self.see, self.side, self.team), strict=True))

    def numbers(self) -> dict[str, NDArray[np.float32]]:
        return {} if self.body is None else {BODY: self.body}

    def observation(self) -> Observation:
        """A policy's inputs, as a batch of one."""
        return {name: array[None] for name, array in (self.images() | self.numbers()).items()}


def read_decisions(path: str | os.PathLike[str], body: bool = False) -> Iterator[Decision]:
    """Every dash, turn and kick in a recording, with the player's latest `see` before it.

    With `body`, what the player sensed of itself is read too.
    """
    players: dict[str, _Follower] = defaultdict(lambda: _Follower(body))
    unneeded = _UNNEEDED if body else (*_UNNEEDED, b"(sense_body")
    malformed = 0
    for datagram in read_recording(path):
        if datagram.data.startswith(unneeded):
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

    feels_body: bool
    request: Init | Reconnect | None = None  # It counts only once the server has accepted it.
    side: Side | None = None
    team: str | None = None
    see: See | None = None
    habits: Habits = field(default_factory=Habits)
    decided_ms: float | None = None
    senses: Senses = field(default_factory=lambda: np.zeros(1, SENSES))
    listener: Listener | None = None

    def follow(self, message: Message, who: str, ms: float) -> Decision | None:
        if self.listener:
            self.listener.perceive(message)
        match message:
            case See():
                self.see = message
            case Init() | Reconnect():
                self.request = message
            case Joined(side) | Rejoined(side) if self.request:
                self.side, self.team, self.see = side, self.request.team, None
                if self.feels_body:
                    number = getattr(message, "number", 0) or getattr(self.request, "number", 0)
                    board = Scoreboard(message.play_mode)
                    self.listener = Listener(self.senses, board, side, self.team, number)
                if isinstance(self.request, Init):
                    self.habits = Habits(protocol=max(self.request.version or UNSTATED_VERSION, 1))
            case ChangeView(width, quality):
                self.habits = replace(self.habits, view_width=width, view_quality=quality or "high")
            case SynchSee():
                self.habits = replace(self.habits, synch_see=True)
            case _ if isinstance(message, BodyCommand) and self.side and self.team and self.see:
                if self.listener and not self.listener.body:
                    return None
                pause = None if self.decided_ms is None else ms - self.decided_ms
                self.decided_ms = ms
                body = feel(self.senses, [0])[0] if self.listener else None
                where = who, self.side, self.team
                return Decision(*where, self.see, message, self.habits, pause, body)
        return None
