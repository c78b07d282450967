"""`playsense doom train`"""

import time
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any

from tyro.conf import arg

from playsense.cli.arguments import reserved
from playsense.cli.command import Command, Report, table
from playsense.doom.settings import DUEL_LEARNER, RECORDING_LEARNER, TaskSettings
from playsense.dqn.settings import DQNSettings
from playsense.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class Train(Command):
    """Train an agent, and export its policy.

    By default it learns the maze by deep Q-learning. With --imitate or --duel it learns by
    imitation, for which --seed, --mute and --updates apply. Running it again resumes.
    """

    imitate: Annotated[tuple[Path, ...], arg(metavar="RECORDING...")] = ()
    """Learn from these recordings, or folders of them, which `doom record` made."""
    duel: bool = False
    """Learn to fight by DAgger from the scripted teacher, over --steps steps against bots."""
    updates: int | None = None
    """Steps of gradient descent in imitation. The default is 3,000, or 12,000 with --duel."""
    out: Path | None = None
    """The run's folder, by default in runs/. In imitation it may be the .onnx file itself."""
    overwrite: bool = False
    """In imitation, replace the policy if there is one."""
    task: TaskSettings = field(default_factory=TaskSettings)
    learner: DQNSettings = field(default_factory=DQNSettings)

    def run(self) -> Report:
        self.learner.check()
        started = time.perf_counter()
        policy, steps = self._by_imitation() if self.imitate or self.duel else self._by_reward()
        seconds = round(time.perf_counter() - started, 1)
        data = {"policy": str(policy), "steps": steps, "seconds": seconds}
        return Report(data, table(list(data.items())))

    def _by_reward(self) -> tuple[Path, int]:
        if self.updates is not None or self.overwrite:
            raise UsageError("--updates and --overwrite go with --imitate or --duel. Add one.")

        from playsense.doom.runs import train_run

        folder = self.out or Path("runs", self.task.task)
        return train_run(self.task, self.learner, folder), self.learner.steps

    def _by_imitation(self) -> tuple[Path, int]:
        given = {*_changed(self.task), *_changed(self.learner), *["duel"] * self.duel}
        allowed = {"seed", "mute"} if self.imitate else {"seed", "mute", "duel", "steps"}
        if stray := given - allowed:
            option, way = stray.pop().replace("_", "-"), "imitate" if self.imitate else "duel"
            raise UsageError(f"--{option} does not go with --{way}. Leave it out.")
        out = self.out or Path("runs", "duel" if self.duel else "imitation")
        policy = out if out.suffix.lower() == ".onnx" else out / "policy.onnx"
        settings = replace(DUEL_LEARNER if self.duel else RECORDING_LEARNER, seed=self.learner.seed)
        if self.updates is not None:
            settings = replace(settings, updates=self.updates)
        settings.check()

        from playsense.doom.duel import train_duel
        from playsense.doom.imitate import imitate

        with reserved("--out", policy, self.overwrite):
            if self.duel:
                return policy, train_duel(policy, self.learner.steps, settings, self.task.mute)
            return policy, imitate(self.imitate, policy, settings, self.task.mute)


def _changed(settings: Any) -> list[str]:
    return [key.name for key in fields(settings) if getattr(settings, key.name) != key.default]
