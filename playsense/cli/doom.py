"""`playsense doom ...`"""

import contextlib
import time
from dataclasses import dataclass, field
from pathlib import Path

from playsense.cli.arguments import PolicyArgument, require_at_least, require_writable
from playsense.cli.command import Command, Report, table
from playsense.doom.settings import TaskSettings
from playsense.dqn.settings import DQNSettings
from playsense.policies import locate


@dataclass(frozen=True, kw_only=True)
class Train(Command):
    """Train an agent by deep Q-learning, and export its policy. Run it again to resume."""

    out: Path = Path("runs/maze")
    """The run's folder, for its config, TensorBoard curves, checkpoint and policy.onnx."""
    task: TaskSettings = field(default_factory=TaskSettings)
    learner: DQNSettings = field(default_factory=DQNSettings)

    def run(self) -> Report:
        self.learner.check()

        from playsense.doom.runs import train_run

        started = time.perf_counter()
        policy = train_run(self.task, self.learner, self.out)
        seconds = round(time.perf_counter() - started, 1)
        data = {"policy": str(policy), "steps": self.learner.steps, "seconds": seconds}
        return Report(data, table(list(data.items())))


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
        require_at_least(1, "--episodes", self.episodes)
        require_at_least(0, "--seed", self.seed)
        if self.video:
            require_writable("--video", self.video, self.overwrite)
        policy = locate(self.policy)

        from playsense.doom.film import filming
        from playsense.doom.scores import evaluate

        film = self.video and filming(self.video, self.task, self.episodes)
        with film or contextlib.nullcontext() as on_step:
            score = evaluate(policy, self.task, self.episodes, self.seed, on_step)
        rows = zip(
            ("episodes", "success", "mean tics"), (self.episodes, *score.cells()), strict=True
        )
        return Report(score._asdict(), table(list(rows)))


COMMANDS = {"train": Train, "eval": Eval}
