"""Scoring a policy on mazes that it never trained on."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from scipy.special import stdtrit
from tqdm import tqdm

from hearing_plugin.tasks.episodes import Episode, Step, options_for, play_episodes
from onnx_policy import Policy
from playsense.doom.settings import TaskSettings
from playsense.intervals import UPPER_QUANTILE, wilson_interval


class Score(NamedTuple):
    """Means with their 95% intervals. A failed episode counts with all the tics that it had."""

    episodes: int
    success_rate: float
    success_interval: tuple[float, float]
    mean_tics: float
    tics_interval: tuple[float, float]

    def cells(self) -> tuple[str, str]:
        """Return success and tics as text."""
        return (
            "{:.1%} ({:.1%} to {:.1%})".format(self.success_rate, *self.success_interval),
            "{:.0f} ({:.0f} to {:.0f})".format(self.mean_tics, *self.tics_interval),
        )


def evaluate(
    path: Path,
    task: TaskSettings,
    episodes: int,
    seed: int,
    on_step: Callable[[Step], None] | None = None,
) -> Score:
    """Play the policy at `path` on test maps, and score it."""
    policy = Policy(path, seed=seed)
    with task.make("test", **options_for(policy)) as env:
        played = play_episodes(policy, env, episodes, seed, on_step)
        label = "Muted" if task.mute else "Playing"
        results = list(tqdm(played, label, episodes, leave=False, unit="maze", disable=None))
    return score(results, task.time_limit)


def score(episodes: Sequence[Episode], time_limit: int) -> Score:
    """Sum episodes up, with Wilson's interval for success and Student's for tics."""
    count = len(episodes)
    rate = fmean(episode.success for episode in episodes)
    tics = [episode.tics for episode in episodes]
    mean = fmean(tics)
    margin = math.inf
    if count > 1:
        margin = float(stdtrit(count - 1, UPPER_QUANTILE)) * stdev(tics) / math.sqrt(count)
    tics_interval = max(0, mean - margin), min(time_limit, mean + margin)
    return Score(count, rate, wilson_interval(rate, count), mean, tics_interval)
