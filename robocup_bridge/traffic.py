"""What passed between players and the server: the form that recordings and logs are read into."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from robocup_bridge.errors import ProtocolError
from robocup_bridge.percept import Side
from robocup_bridge.protocol import Message, parse, sexpr
from robocup_bridge.protocol.commands import MAX_COMMAND_BYTES, Command, Init
from robocup_bridge.protocol.message import LATEST_VERSION, UNSTATED_VERSION

_ABSURD = 1e9  # A power or an angle that would swamp all the others that are learned from.
_UNNEEDED = (b"(done", b"(attentionto ", b"(pointto ")  # And speech, which would fill the cache.


class Player(NamedTuple):
    who: str  # Such as "left7".
    side: Side
    team: str
    number: int
    goalie: bool
    protocol: float


class Event(NamedTuple):
    """A message to or from a player. None says that what it last saw is no longer known."""

    ms: float
    player: Player
    message: Message | None


@dataclass(frozen=True)
class Cast:
    """Whom to read. The default is everybody."""

    team: str | None = None
    numbers: tuple[int, ...] = ()

    def __contains__(self, player: Player) -> bool:
        has_number = not self.numbers or player.number in self.numbers
        return has_number and self.team in (None, player.team)


EVERYBODY = Cast()


def side_name(side: Side) -> str:
    return "left" if side == "l" else "right"


def shirt_name(side: Side, number: int) -> str:
    return f"{side_name(side)}{number}"


def seated(who: str, side: Side, number: int, request: Init) -> Player:
    protocol = min(max(request.version or UNSTATED_VERSION, 1), LATEST_VERSION)
    return Player(who, side, request.team, number, request.goalie, protocol)


def commands_in(text: bytes) -> list[Command]:
    """The commands in a datagram's text, but for speech and gestures.

    As on the server, a malformed one ends them. If it is the first, this raises ProtocolError.

    >>> commands_in(b'(turn 5)(say "(dash 9")(turn_neck -5)(done)(dash nan)')
    [Turn(moment=5.0), TurnNeck(moment=-5.0)]
    """
    commands = []
    try:
        for expression in sexpr.split(text[:MAX_COMMAND_BYTES]):
            if expression[:5] != b"(say " and (command := _command(expression)):
                commands.append(command)
    except ProtocolError:
        if not commands:
            raise
    return commands


def begins_a_shoot_out(call: str) -> bool:
    """A match's events end there: no policy can tell a shoot-out from the play before it."""
    return call.startswith(("penalty_onfield", "penalty_setup"))


@lru_cache(maxsize=8192)
def _command(expression: bytes) -> Command | None:
    if expression.startswith(_UNNEEDED):
        return None
    message = parse(expression)
    if any(type(value) is float and abs(value) >= _ABSURD for value in vars(message).values()):
        raise ProtocolError(f"No player means {expression[:60]!r}.")
    return message if isinstance(message, Command) else None
