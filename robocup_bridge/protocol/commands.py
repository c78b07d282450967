"""What a player sends. Angles are in degrees, clockwise, and positions in metres."""

import re
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

from robocup_bridge.protocol.message import Message
from robocup_bridge.protocol.sexpr import Node, Text, group, number, tagged, word

ViewWidth: TypeAlias = Literal["narrow", "normal", "wide"]
ViewQuality: TypeAlias = Literal["high", "low"]

MAX_COMMAND_BYTES = 8192  # As on rcssserver, the rest of a longer datagram is dropped.
MAX_TEAM_NAME = 15
TEAM_NAME = re.compile(rf"[-+_A-Za-z0-9]{{1,{MAX_TEAM_NAME}}}")
_SPEECH = re.compile(r"[-+*/?<>_.() A-Za-z0-9]+")


@dataclass(frozen=True)
class Command(Message):
    """A message from a player to the server."""


@dataclass(frozen=True)
class Batch(Command):
    """Several commands in one datagram. The server obeys one body command a cycle."""

    commands: tuple[Message, ...]

    @classmethod
    def of(cls, commands: list[Command]) -> Command:
        """One command as it is, and more as a batch."""
        return commands[0] if len(commands) == 1 else cls(tuple(commands))

    def write(self, version: int) -> Text:
        return Text("".join(command.write(version) for command in self.commands))


@dataclass(frozen=True)
class Init(Command):
    head = "init"
    team: str
    version: float | None = None
    goalie: bool = False

    @classmethod
    def read(cls, arguments: list[Node]) -> Self:
        team, *options = arguments
        stated = [tagged("version", option) for option in options if option != ["goalie"]]
        return cls(word(team), number(*stated[0]) if stated else None, ["goalie"] in options)

    def write(self, version: int) -> Text:
        if not TEAM_NAME.fullmatch(self.team):
            raise ValueError("a team's name is 1 to 15 letters, digits, '-', '+' or '_'")
        stated = None if self.version is None else group("version", self.version)
        return group(self.head, self.team, stated, group("goalie") if self.goalie else None)


@dataclass(frozen=True)
class Reconnect(Command):
    head = "reconnect"
    team: str
    number: int


@dataclass(frozen=True)
class Bye(Command):
    head = "bye"


@dataclass(frozen=True)
class Done(Command):
    """Ends a player's turn in synchronous mode."""

    head = "done"


@dataclass(frozen=True)
class Dash(Command):
    head = "dash"
    power: float
    direction: float | None = None


@dataclass(frozen=True)
class DashLegs(Command):
    """A dash with a power and a direction for each leg, or for one."""

    head = "dash"
    left: tuple[float, ...]
    right: tuple[float, ...]

    @classmethod
    def read(cls, arguments: list[Node]) -> Self:
        legs = {node[0]: tuple(map(number, tagged(word(node[0]), node))) for node in arguments}
        if not (
            len(legs) == len(arguments) > 0 and legs.keys() <= {"l", "r"} and all(legs.values())
        ):
            raise ValueError("expected (l POWER DIRECTION), (r POWER DIRECTION) or both")
        return cls(legs.get("l", ()), legs.get("r", ()))

    def write(self, version: int) -> Text:
        legs = ("l", self.left), ("r", self.right)
        return group(self.head, *(group(leg, *values) for leg, values in legs if values))


@dataclass(frozen=True)
class Turn(Command):
    head = "turn"
    moment: float


@dataclass(frozen=True)
class Kick(Command):
    head = "kick"
    power: float
    direction: float


@dataclass(frozen=True)
class Tackle(Command):
    head = "tackle"
    direction: float
    foul: Literal["on", "off", "true", "false"] | None = None


@dataclass(frozen=True)
class Catch(Command):
    head = "catch"
    direction: float


@dataclass(frozen=True)
class Move(Command):
    """Takes a place before a kick-off. On either side, one's own half has negative x."""

    head = "move"
    x: float
    y: float


@dataclass(frozen=True)
class TurnNeck(Command):
    head = "turn_neck"
    moment: float


@dataclass(frozen=True)
class ChangeView(Command):
    head = "change_view"
    width: ViewWidth
    quality: ViewQuality | None = None


@dataclass(frozen=True)
class ChangeFocus(Command):
    head = "change_focus"
    distance: float
    direction: float


@dataclass(frozen=True)
class Say(Command):
    head = "say"
    text: str

    @classmethod
    def read(cls, arguments: list[Node]) -> Self:
        if not arguments:
            raise ValueError("it has no text")
        return cls(" ".join(arguments).strip('"'))

    def write(self, version: int) -> Text:
        if not _SPEECH.fullmatch(self.text):
            raise ValueError("a player can say only letters, digits, spaces and -+*/?<>_.()")
        return group(self.head, Text(f'"{self.text}"'))


@dataclass(frozen=True)
class PointTo(Command):
    head = "pointto"
    distance: float
    direction: float


@dataclass(frozen=True)
class AttentionTo(Command):
    head = "attentionto"
    team: str
    number: int


@dataclass(frozen=True)
class StopPointing(Command):
    head = "pointto"
    state: Literal["off"] = "off"


@dataclass(frozen=True)
class StopAttending(Command):
    head = "attentionto"
    state: Literal["off"] = "off"


@dataclass(frozen=True)
class Compression(Command):
    """Asks for zlib in both directions. Level 0 turns it off."""

    head = "compression"
    level: int


@dataclass(frozen=True)
class CoachLanguage(Command):
    """States which versions of the coach language a player understands."""

    head = "clang"
    oldest: int
    newest: int

    @classmethod
    def read(cls, arguments: list[Node]) -> Self:
        return super().read(tagged("ver", *arguments))

    def write(self, version: int) -> Text:
        return group(self.head, group("ver", self.oldest, self.newest))


@dataclass(frozen=True)
class SynchSee(Command):
    head = "synch_see"


@dataclass(frozen=True)
class GaussianSee(Command):
    head = "gaussian_see"


@dataclass(frozen=True)
class AskScore(Command):
    head = "score"


@dataclass(frozen=True)
class AskBody(Command):
    head = "sense_body"


BodyCommand: TypeAlias = Dash | Turn | Kick | Move | Catch | Tackle
"""The commands of which a player gets one a cycle. A learner finds out which its expert uses."""
SideCommand: TypeAlias = TurnNeck | ChangeView
"""The commands that a learner can send beside that one."""
