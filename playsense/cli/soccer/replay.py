"""`playsense soccer replay`"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from playsense.cli.arguments import PolicyArgument, reserved
from playsense.cli.command import Command, Report, table
from playsense.policies import locate
from playsense.ranges import require_within


@dataclass(frozen=True, kw_only=True)
class Replay(Command):
    """Film what a recorded player saw, with its command beside the policy's."""

    policy: PolicyArgument
    """A policy file, or a shipped name: krislet or striker."""
    recording: Positional[Annotated[Path, arg(metavar="RECORDING")]]
    """A recording (.jsonl), the server's logs (.rcg beside .rcl), gzipped or not, or a folder."""
    out: Path = Path("replay.mp4")
    """The video to write."""
    player: str | None = None
    """Whom to follow, such as left2. The default is the first to decide anything."""
    decisions: int | None = None
    """Stop after this many. The default is all."""
    overwrite: bool = False
    """Replace the video if there is one."""

    def run(self) -> Report:
        require_within("--decisions", self.decisions, 1, sys.maxsize)
        policy = locate(self.policy)
        with reserved("--out", self.out, self.overwrite, [policy, self.recording]):
            from playsense.soccer.replay import replay
            from robocup_bridge import SoccerPolicy

            done = replay(
                SoccerPolicy(policy), self.recording, self.out, self.player, self.decisions
            )
        rows = [
            ("player", done.player),
            ("decisions", f"{done.decisions:,}"),
            ("same command", f"{done.agreement:.1%}"),
            ("video", self.out),
        ]
        return Report({**done._asdict(), "video": str(self.out)}, table(rows))
