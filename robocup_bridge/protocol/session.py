"""The commands with which a player joins, leaves and sets up its talk with the server."""

import re
from dataclasses import dataclass
from typing import Self

from robocup_bridge.protocol.message import Message
from robocup_bridge.protocol.sexpr import Node, Text, group, number, tagged, word

MAX_TEAM_NAME = 15
TEAM_NAME = re.compile(rf"[-+_A-Za-z0-9]{{1,{MAX_TEAM_NAME}}}")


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
