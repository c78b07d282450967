"""The paper's Table 1, with our figures beside its own."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from playsense.doom.scores import Score
from playsense.experiments.hearing.conditions import CONDITIONS, TIME_LIMITS
from playsense.experiments.hearing.protocol import Agent, Cells
from playsense.intervals import mean_interval, wilson_interval

PUBLISHED = {
    "big-room": {"vision": (0.99, 132), "raw": (0.99, 98), "pitch": (0.99, 95)},
    "fixed": {"vision": (0.99, 164), "raw": (0.99, 138), "pitch": (0.99, 98)},
    "any-room": {"vision": (0.38, 1502), "raw": (0.91, 588), "pitch": (0.93, 514)},
}
"""Success and tics. The paper calls the tics steps."""
HEADINGS = "Goal", "Condition", "Steps", "Seeds", "Success", "Tics", "The paper"
NOTE = "The intervals are of 95%: across seeds, or for a single seed across its {} test episodes."


def records(cells: Cells) -> list[dict[str, Any]]:
    """Return a record for each cell, in the table's order."""
    return [
        {
            "goal": goal,
            "condition": name,
            "steps": agents[0].training.learner.steps,
            "seeds": [agent.training.seed for agent in agents],
            "score": _across_seeds(agents)._asdict(),
            "by_seed": [agent.score._asdict() for agent in agents],
            "published": PUBLISHED[goal].get(name),
        }
        for goal in TIME_LIMITS
        for name in CONDITIONS
        if (agents := cells.get((name, goal)))
    ]


def row(record: dict[str, Any]) -> list[str]:
    """Return a record as text, under `HEADINGS`."""
    return [
        record["goal"],
        CONDITIONS[record["condition"]].title,
        f"{record['steps']:,}",
        str(len(record["seeds"])),
        *Score(**record["score"]).cells(),
        "{:.0%}, {}".format(*record["published"]) if record["published"] else "",
    ]


def _across_seeds(agents: Sequence[Agent]) -> Score:
    if len(agents) == 1:
        return agents[0].score
    rates = [agent.score.success_rate for agent in agents]
    tics = [agent.score.mean_tics for agent in agents]
    episodes = sum(agent.score.episodes for agent in agents)
    tics_interval = mean_interval(tics, 0, agents[0].training.task.time_limit)
    # Seeds that happen to agree do not make a rate surer than their episodes do.
    ends = *mean_interval(rates, 0, 1), *wilson_interval(fmean(rates), episodes)
    return Score(episodes, fmean(rates), (min(ends), max(ends)), fmean(tics), tics_interval)
