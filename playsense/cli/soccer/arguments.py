"""What several of the soccer commands take and print."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from tyro.conf import Positional, arg

from playsense.cli.command import Command
from playsense.policies import locate

if TYPE_CHECKING:
    from robocup_bridge.traffic import Cast

RecordingsArgument = Positional[Annotated[tuple[Path, ...], arg(metavar="RECORDING...")]]


@dataclass(frozen=True, kw_only=True)
class Casting(Command):
    """A command that reads some of the players in recordings."""

    team: str | None = None
    """Read only the team of this name."""
    numbers: tuple[int, ...] = ()
    """Read only the players with these shirt numbers, as in --numbers 9 10 11."""

    def cast(self) -> "Cast":
        from robocup_bridge.traffic import Cast

        return Cast(self.team, self.numbers)


def find_team(name: str) -> Path | str:
    """A policy's file, or an expert's name as it is."""
    from robocup_bridge.experts import PREFIX

    return name if name.startswith(PREFIX) else locate(name)


def counts(counted: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counted.items())
