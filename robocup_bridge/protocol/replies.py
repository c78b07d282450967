"""The server's short messages: answers, settings and announcements."""

import re
from dataclasses import dataclass
from typing import Self

from robocup_bridge.percept import Side
from robocup_bridge.protocol.message import QUOTES_VERSION, Message
from robocup_bridge.protocol.sexpr import Node, Text, group, number, spell, word


@dataclass(frozen=True)
class Joined(Message):
    """The answer to `Init`. It comes from the port that the player must use from then on."""

    head = "init"
    side: Side
    number: int
    play_mode: str


@dataclass(frozen=True)
class Rejoined(Message):
    head = "reconnect"
    side: Side
    play_mode: str


@dataclass(frozen=True)
class Think(Message):
    """In synchronous mode, the server now waits for `Done`."""

    head = "think"


@dataclass(frozen=True)
class Score(Message):
    head = "score"
    time: int
    ours: int
    theirs: int


@dataclass(frozen=True)
class PlayerTypeChanged(Message):
    """A substitution. An opponent's new type is not told."""

    head = "change_player_type"
    number: int
    player_type: int | None = None


@dataclass(frozen=True)
class ErrorReply(Message):
    head = "error"
    reason: str


@dataclass(frozen=True)
class WarningReply(Message):
    head = "warning"
    reason: str


@dataclass(frozen=True)
class Ok(Message):
    """Confirms a command. `details` is the rest of the message, as protocol text."""

    head = "ok"
    command: str
    details: str = ""

    @classmethod
    def read(cls, arguments: list[Node]) -> Self:
        command, *details = arguments
        return cls(word(command), spell(details))

    def write(self, version: int) -> Text:
        return group(self.head, self.command, Text(self.details) or None)


@dataclass(frozen=True)
class Parameters(Message):
    """Named settings, sent once after `Joined`."""

    values: dict[str, float | str]

    @classmethod
    def read(cls, arguments: list[Node]) -> Self:
        return cls(
            {word(name): text[1:-1] if text[0] == '"' else number(text) for name, text in arguments}
        )

    def write(self, version: int) -> Text:
        settings = (
            group(name, Text(f'"{value}"') if isinstance(value, str) else value)
            for name, value in self.values.items()
        )
        return group(self.head, Text("".join(settings)))


@dataclass(frozen=True)
class ServerParameters(Parameters):
    head = "server_param"


@dataclass(frozen=True)
class PlayerParameters(Parameters):
    head = "player_param"


@dataclass(frozen=True)
class PlayerType(Parameters):
    head = "player_type"


@dataclass(frozen=True)
class Hear(Message):
    """Speech. `sender` is "referee", "self", "coach", "online_coach_left" or "..._right", or for
    another player "our" or "opp", or "player" where an old protocol does not tell which."""

    head = "hear"
    time: int
    sender: str
    text: str
    direction: float | None = None
    number: int | None = None

    @classmethod
    def read(cls, arguments: list[Node]) -> Self:
        raise ValueError("speech comes in a datagram of its own")

    @classmethod
    def from_text(cls, text: str) -> Self | None:
        """The message, or None for a coach's. Old protocols leave speech unquoted, with whatever
        parentheses it has, so this cannot go through the S-expression reader."""
        if _HEARD_BY_COACH.match(text):
            return None
        if not (heard := _HEARD.fullmatch(text)):
            raise ValueError("expected (hear TIME SENDER TEXT)")
        return cls(
            time=int(heard["time"]),
            sender=heard["name"] or heard["our"] or heard["opp"] or "player",
            text=(heard["text"] or "").strip('"'),
            direction=number(heard["direction"]) if heard["direction"] else None,
            number=int(heard["number"]) if heard["number"] else None,
        )

    def write(self, version: int) -> Text:
        bare = self.sender == "referee" or self.sender.startswith("online_coach")
        text = self.text if bare or version < QUOTES_VERSION else f'"{self.text}"'
        sender = None if self.sender == "player" and self.direction is not None else self.sender
        speech = Text(text) if self.text else None
        return group(self.head, self.time, self.direction, sender, self.number, speech)


_HEARD_BY_COACH = re.compile(r"\(hear (referee |\d+ \()")
_HEARD = re.compile(
    r"""\(hear\ (?P<time>\d{1,9})
    (?:\ (?P<direction>-?\d[-+e\d.]*))?
    (?:\ (?P<our>our)\ (?P<number>\d{1,9})(?=\ "|\)$)
      |\ (?P<opp>opp)(?=\ "|\)$)
      |(?(direction)|\ (?P<name>[a-z_]+)))
    (?:\ (?P<text>.*))?\)""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Unknown(Message):
    """A well-formed message that has no type here, such as a coach's."""

    text: str

    def write(self, version: int) -> Text:
        return Text(self.text)
