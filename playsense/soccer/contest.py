"""Holding simulated matches, with progress, a video and a log, and summing them up."""

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from playsense.intervals import wilson_interval
from playsense.soccer.settings import MatchSettings
from robocup_bridge import Rules, Simulator, play_matches
from robocup_bridge.logs.writing import logging_game
from robocup_bridge.player import AnyPolicy, opened

_CYCLES_A_REDRAW = 10


class Outcome(NamedTuple):
    goals: list[int]  # Left and right, in all the matches.
    scores: list[list[int]]  # The same for each match.
    left_share: float | None  # Of the goals, if there were any.
    left_share_interval: tuple[float, float]  # 95%.
    cycles_per_second: float

    def rows(self, names: tuple[str, str]) -> list[tuple[str, str]]:
        left, right = np.array(self.scores).T
        rows = [("goals", f"{names[0]} {self.goals[0]}, {names[1]} {self.goals[1]}")]
        if len(self.scores) > 1:
            record = (left > right).sum(), (left == right).sum(), (left < right).sum()
            rows += [
                ("goals a match", f"{left.mean():.1f} to {right.mean():.1f}"),
                ("left's record", "{} won, {} drawn, {} lost".format(*record)),
            ]
        if self.left_share is not None:
            interval = "{:.0%} to {:.0%}".format(*self.left_share_interval)
            rows += [("left's share", f"{self.left_share:.0%} (95% interval: {interval})")]
        return [*rows, ("cycles a second", f"{self.cycles_per_second:,.0f}")]


def hold(
    left: AnyPolicy,
    right: AnyPolicy,
    settings: MatchSettings,
    names: tuple[str, str],
    video: Path | None = None,
    log: Path | None = None,
) -> Outcome:
    """Play the matches. The video and the log are of the first."""
    Simulator.check(settings.matches, settings.players, settings.seed)
    teams, rules = (opened(left), opened(right)), Rules(settings.half_cycles)
    with watching(rules, video, log, names) as on_step:
        play_matches(*teams, 1, rules=Rules(1, 3))  # So that loading the kernels is not timed.
        start = time.perf_counter()
        results = play_matches(
            *teams, settings.players, settings.matches, settings.seed, rules, on_step=on_step
        )
        seconds = time.perf_counter() - start
    goals = results.goals.sum(axis=0).tolist()
    share = goals[0] / sum(goals) if sum(goals) else None
    interval = (0.0, 1.0) if share is None else wilson_interval(share, sum(goals))
    return Outcome(goals, results.goals.tolist(), share, interval, results.cycles / seconds)


@contextlib.contextmanager
def watching(
    rules: Rules,
    video: Path | None = None,
    log: Path | None = None,
    names: tuple[str, str] = ("left", "right"),
) -> Iterator[Callable[[Simulator], None]]:
    """Yield an `on_step` that shows progress, and writes the files that are named."""
    with contextlib.ExitStack() as stack:
        watchers = [stack.enter_context(logging_game(log))] if log else []
        if video:
            from playsense.soccer.film import filming  # The encoder is slow to import.

            watchers.append(stack.enter_context(filming(video, names)))
        bar = tqdm(None, "playing", 2 * rules.half_cycles, unit="cycle", leave=False, disable=None)
        stack.enter_context(bar)

        def on_step(simulator: Simulator) -> None:
            for watcher in watchers:
                watcher(simulator)
            matches = simulator.matches
            if not bar.disable and matches["cycle"][0] % _CYCLES_A_REDRAW == 0:
                bar.set_postfix_str("{}-{}".format(*matches["goals"].sum(axis=0)), refresh=False)
                bar.update(int(matches["time"].min()) - bar.n)

        yield on_step
