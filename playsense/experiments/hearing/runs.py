"""The two kinds of run: training an agent, and testing the policy that it leaves."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from playsense.doom.settings import TaskSettings
from playsense.dqn.settings import CHECKPOINT, DQNSettings
from playsense.experiments.run import Run

CURVE_STEPS = 2000  # As in the paper's figures.

# Seconds on one core of an AMD EPYC machine.
_START_UP = 10
_A_STEP = 0.001
_AN_UPDATE = {"patches": 0.005, "convolutions": 0.007}
_AN_EPISODE = 0.05


@dataclass(frozen=True, kw_only=True)
class Training(Run):
    """Leaves a run folder as `doom train` does. Its result has a curve of (step, reward)."""

    TEMPORARY = (CHECKPOINT,)

    condition: str
    task: TaskSettings
    learner: DQNSettings

    @property
    def name(self) -> str:
        return f"{self.condition}-{self.task.goal}-seed{self.seed}"

    @property
    def expected_seconds(self) -> float:
        learner = self.learner
        return _START_UP + learner.steps * (
            _A_STEP + _AN_UPDATE[learner.sight] / learner.update_every
        )

    def perform(self, folder: Path) -> dict[str, Any]:
        from playsense.doom.runs import train_run
        from playsense.dqn.curves import read_returns

        policy = train_run(self.task, replace(self.learner, seed=self.seed), folder)
        periods = defaultdict[int, list[float]](list)
        for step, reward in read_returns(folder):
            if step < self.learner.steps or not periods:  # The last episode is cut short.
                periods[-(-step // CURVE_STEPS) * CURVE_STEPS].append(reward)
        curve = [(step, fmean(rewards)) for step, rewards in periods.items()]
        return {"policy": policy.name, "curve": curve}


@dataclass(frozen=True, kw_only=True)
class Trial(Run):
    """Plays test maps. Its result is a `Score`."""

    policy: Path
    task: TaskSettings
    episodes: int
    epsilon: float

    @property
    def name(self) -> str:
        return "test"

    @property
    def expected_seconds(self) -> float:
        return self.episodes * _AN_EPISODE

    def perform(self, folder: Path) -> dict[str, Any]:
        from playsense.doom.scores import evaluate

        played = evaluate(self.policy, self.task, self.episodes, self.seed, epsilon=self.epsilon)
        return played._asdict()
