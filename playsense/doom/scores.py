"""Scoring a policy on mazes that it never trained on."""

from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from tqdm import tqdm

from hearing_plugin.tasks.episodes import Episode, Step, options_for, play_episodes
from onnx_policy import Policy
from playsense.doom.settings import TaskSettings
from playsense.intervals import mean_interval, wilson_interval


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
    epsilon: float = 0.0,
) -> Score:
    """Play the policy at `path` on test maps, with a chance `epsilon` of a random action."""
    policy = Policy(path, seed=seed)
    task = task.for_inputs(policy.inputs)
    with task.make("test", **options_for(policy)) as env:
        played = play_episodes(policy, env, episodes, seed, on_step, epsilon)
        label = "Muted" if task.mute else "Playing"
        results = list(tqdm(played, label, episodes, leave=False, unit="maze", disable=None))
    return score(results, task.time_limit)


def score(episodes: Sequence[Episode], time_limit: int) -> Score:
    """Sum episodes up, with Wilson's interval for success and Student's for tics."""
    count = len(episodes)
    rate = fmean(episode.success for episode in episodes)
    tics = [episode.tics for episode in episodes]
    tics_interval = mean_interval(tics, 0, time_limit)
    return Score(count, rate, wilson_interval(rate, count), fmean(tics), tics_interval)
