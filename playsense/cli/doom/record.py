"""`playsense doom record`"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from hearing_plugin.live.settings import Match
from playsense.cli.arguments import require_writable
from playsense.cli.command import Command, Report
from playsense.cli.doom.play import closing_table


@dataclass(frozen=True, kw_only=True)
class Record(Command):
    """Record your own play in a window, or the teacher's, for `doom train --imitate`.

    With no scenario and no other players, the match is against 7 bots.
    """

    out: Path = Path("recordings")
    """The folder for the files, one for each life. Earlier ones in it are kept."""
    teacher: bool = False
    """Record the scripted teacher. With no window and no network, it plays in lock-step."""
    resolution: Literal["160x120", "320x240", "640x480", "800x600"] = "320x240"
    """Of a person's window, and so of the recording. The teacher's is 160x120."""
    match: Match = field(default_factory=Match)

    def run(self) -> Report:
        self.match.check()
        require_writable("--out", self.out / "life.npz", overwrite=True)

        from playsense.doom.progress import match_progress
        from playsense.doom.record import record
        from playsense.doom.recording import Recorder

        player = "teacher" if self.teacher else "person"
        with Recorder(self.out, player) as recorder, match_progress(self.match) as on_step:
            report = closing_table(lambda: record(recorder, self.match, self.resolution, on_step))
        data = {**report.data, "files": recorder.files, "steps": recorder.steps}
        kept = f"{recorder.steps} steps are in {recorder.files} files in {self.out}"
        return Report(data, f"{report.text}\n\n{kept}", report.status)
