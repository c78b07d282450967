"""`playsense soccer match`"""

import contextlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from playsense.cli.arguments import reserved
from playsense.cli.command import Command, Report, table
from playsense.cli.soccer.arguments import find_team
from playsense.soccer.settings import MatchSettings


@dataclass(frozen=True, kw_only=True)
class _Settings(MatchSettings):
    players: int | None = None  # type: ignore[assignment]
    """On each side, 1 to 11. By default 5, or all of a league team's clone."""


@dataclass(frozen=True, kw_only=True)
class Match(Command):
    """Play two teams against each other in the built-in simulator."""

    left: Positional[Annotated[str, arg(metavar="LEFT")]]
    """A policy file, a shipped name (krislet, striker), expert:krislet or expert:striker."""
    right: Positional[Annotated[str, arg(metavar="RIGHT")]]
    """The same."""
    out: Path | None = None
    """A folder in which to write the first match as both match.mp4 and match.rcg."""
    video: Path | None = None
    """An .mp4 to write, of the first match."""
    log: Path | None = None
    """An .rcg or .rcg.gz to write, of the first match, for the league's monitors."""
    overwrite: bool = False
    """Replace the video and the log if they are there."""
    settings: _Settings = field(default_factory=_Settings)

    def run(self) -> Report:
        files = {
            "video": self.video or (self.out and self.out / "match.mp4"),
            "log": self.log or (self.out and self.out / "match.rcg"),
        }
        written = {name: path for name, path in files.items() if path}
        names = self.left, self.right
        with contextlib.ExitStack() as stack:
            for name, path in written.items():
                option = f"--{name}" if getattr(self, name) else "--out"
                stack.enter_context(reserved(option, path, self.overwrite, map(Path, names)))
            from playsense.soccer.contest import hold
            from robocup_bridge.player import opened, usual_size

            teams = opened(find_team(self.left)), opened(find_team(self.right))
            settings = self.settings
            if settings.players is None:
                settings = replace(settings, players=usual_size(*teams))
            outcome = hold(*teams, settings, names, files["video"], files["log"])
        data = outcome._asdict() | {name: str(path) for name, path in written.items()}
        return Report(data, table([*outcome.rows(names), *written.items()]))
