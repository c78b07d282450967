"""`playsense soccer record`"""

from dataclasses import dataclass, field
from pathlib import Path

from playsense.cli.arguments import require_writable
from playsense.cli.command import Command, Report, table
from playsense.cli.soccer.arguments import find_team
from playsense.soccer.settings import MatchSettings


@dataclass(frozen=True, kw_only=True)
class Record(Command):
    """Record a scripted expert's matches in the built-in simulator, to learn from."""

    expert: str
    """krislet or striker."""
    out: Path
    """The folder for match1.jsonl.gz and so on."""
    opponent: str | None = None
    """A policy or expert:NAME, which is not recorded. By default the expert plays itself."""
    overwrite: bool = False
    """Replace recordings of the same names."""
    settings: MatchSettings = field(default_factory=MatchSettings)

    def run(self) -> Report:
        from playsense.soccer.recording import files_for, record_expert

        files = files_for(self.out, self.settings)
        for file in files:
            require_writable("--out", file, self.overwrite)
        opponent = None if self.opponent is None else find_team(self.opponent)
        decisions = record_expert(self.expert, opponent, self.out, self.settings)
        data = {"decisions": decisions, "files": list(map(str, files))}
        rows = [("matches", len(files)), ("decisions", f"{decisions:,}"), ("folder", self.out)]
        return Report(data, table(rows))
