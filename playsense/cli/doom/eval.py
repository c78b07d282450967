"""`playsense doom eval`"""

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from playsense.cli.arguments import PolicyArgument, reserved
from playsense.cli.command import Command, Report, table
from playsense.doom.settings import TaskSettings
from playsense.policies import locate
from playsense.ranges import require_within


@dataclass(frozen=True, kw_only=True)
class Eval(Command):
    """Score a policy on mazes that no training uses, with 95% confidence intervals."""

    policy: PolicyArgument
    """A policy file, or the shipped name `maze`."""
    episodes: int = 200
    """How many mazes to play."""
    seed: int = 0
    """Chooses the mazes."""
    video: Path | None = None
    """Film the episodes in this MP4 file."""
    overwrite: bool = False
    """Replace the video if there is one."""
    task: TaskSettings = field(default_factory=TaskSettings)

    def run(self) -> Report:
        require_within("--episodes", self.episodes, 1)
        require_within("--seed", self.seed, 0)
        policy = locate(self.policy)

        from playsense.doom.film import filming
        from playsense.doom.scores import evaluate

        film = self.video and filming(self.video, self.task, self.episodes)
        with (
            reserved("--video", self.video, self.overwrite),
            film or contextlib.nullcontext() as on_step,
        ):
            score = evaluate(policy, self.task, self.episodes, self.seed, on_step)
        rows = zip(
            ("episodes", "success", "mean tics"), (self.episodes, *score.cells()), strict=True
        )
        return Report(score._asdict(), table(list(rows)))
