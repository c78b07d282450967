"""What a player sends. Angles are in degrees, clockwise, and positions in metres.

Those that act on the pitch are defined here, and the rest in `session`.
"""

import re
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

from robocup_bridge.protocol.session import AskBody as AskBody
from robocup_bridge.protocol.session import AskScore as AskScore
from robocup_bridge.protocol.session import Batch as Batch
from robocup_bridge.protocol.session import Bye as Bye
from robocup_bridge.protocol.session import CoachLanguage as CoachLanguage
from robocup_bridge.protocol.session import Command as Command
from robocup_bridge.protocol.session import Compression as Compression
from robocup_bridge.protocol.session import Done as Done
from robocup_bridge.protocol.session import GaussianSee as GaussianSee
from robocup_bridge.protocol.session import Init as Init
from robocup_bridge.protocol.session import Reconnect as Reconnect
from robocup_bridge.protocol.session import SynchSee as SynchSee
from robocup_bridge.protocol.sexpr import Node, Text, group, number, tagged, word

ViewWidth: TypeAlias = Literal["narrow", "normal", "wide"]
ViewQuality: TypeAlias = Literal["high", "low"]

MAX_COMMAND_BYTES = 8192  # As on rcssserver, the rest of a longer datagram is dropped.
_SPEECH = re.compile(r"[-+*/?<>_.() A-Za-z0-9]+")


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


BodyCommand: TypeAlias = Dash | Turn | Kick | Move | Catch | Tackle
"""The commands of which a player gets one a cycle. A learner finds out which its expert uses."""
SideCommand: TypeAlias = TurnNeck | ChangeView
"""The commands that a learner can send beside that one."""
