"""Which runs make up the experiment, and gathering their results into cells."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from hearing_plugin.tasks import Goal
from playsense.doom.scores import Score
from playsense.experiments.hearing.conditions import CONDITIONS, TEST_EPSILON
from playsense.experiments.hearing.runs import Training, Trial
from playsense.experiments.runner import announce, carry_out, finished_among
from playsense.experiments.settings import Workplace


class Agent(NamedTuple):
    """What one seed came to."""

    training: Training
    curve: list[tuple[int, float]]
    score: Score


Cells = dict[tuple[str, Goal], list[Agent]]
"""By condition and goal."""


@dataclass(frozen=True, kw_only=True)
class Protocol:
    """A part of the experiment, or all of it."""

    conditions: Collection[str]
    goals: Collection[Goal]
    seeds: range
    steps: int | None
    episodes: int

    def trainings(self) -> list[Training]:
        """Return them seed by seed, so that a table can be had long before the end."""
        return [
            Training(seed=seed, condition=name, task=row.task(goal), learner=row.cut_to(self.steps))
            for seed in self.seeds
            for name, row in CONDITIONS.items()
            for goal in row.goals
            if name in self.conditions and goal in self.goals
        ]

    def carry_out(self, where: Workplace, train: bool = True) -> Cells:
        """Train the agents, or take those that there are, and test each on maps of its seed."""
        trainings = self.trainings()
        if train:
            announce(trainings, where)
        trained = carry_out(trainings, where) if train else finished_among(trainings, where)
        trials = [
            Trial(
                seed=run.seed,
                policy=folder / result["policy"],
                task=run.task,
                episodes=self.episodes,
                epsilon=TEST_EPSILON,
            )
            for run, result, folder in trained
        ]
        announce(trials, where)
        cells: Cells = defaultdict(list)
        for (run, result, _), tested in zip(trained, carry_out(trials, where), strict=True):
            agent = Agent(run, result["curve"], Score(**tested.result))
            cells[run.condition, run.task.goal].append(agent)
        return dict(cells)
