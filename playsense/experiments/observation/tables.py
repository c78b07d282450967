"""The paper's Table 1 with our figures beside its own, and a table of play."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from playsense.experiments.observation.plan import EXPERT, MODELS, OURS, PUBLISHED, STAND_IN, Plan
from playsense.experiments.observation.stages import Findings
from playsense.intervals import mean_interval

Rows = list[list[str]]


class Estimate(NamedTuple):
    """An F1, across seeds."""

    mean: float
    interval: tuple[float, float]  # 95%.
    by_seed: list[float]

    @classmethod
    def of(cls, found: Findings, model: str, command: str) -> "Estimate":
        values = [seed[model][command] for seed in found.f1]
        return cls(fmean(values), mean_interval(values, 0, 1), values)

    def __str__(self) -> str:
        interval = " ({:.3f} to {:.3f})".format(*self.interval) if len(self.by_seed) > 1 else ""
        return f"{self.mean:.3f}{interval}"


def data(plan: Plan, found: Findings) -> dict[str, Any]:
    """Everything that the tables and the figure show."""
    return {
        "note": STAND_IN,
        **found.sets,
        "recordings": _recordings(found),
        "seeds": list(range(plan.seed, plan.seed + plan.seeds)),
        "f1": {
            model: {name: Estimate.of(found, model, name)._asdict() for name in _commands(found)}
            for model in MODELS
        },
        "published": PUBLISHED,
        "curve": {"examples": plan.course.sizes, "f1": found.curve},
        "play": {"players": plan.players, "cycles": _cycles(plan), "goals": found.goals},
        "milliseconds": found.milliseconds,
        "policies": {model: str(path) for model, path in found.policies.items()},
    }


def scores(found: Findings) -> Rows:
    """Table 1."""
    commands = _commands(found)
    rows = [["F1", *(name.replace("macro", "overall").title() for name in commands)]]
    for model in MODELS:
        rows.append([model.title(), *(str(Estimate.of(found, model, name)) for name in commands)])
        if published := PUBLISHED.get(model):
            cells = (f"{published[name]:.2f}" if name in published else "" for name in commands)
            rows.append([f"{model.title()}, as published", *cells])
    return rows


def play(found: Findings) -> Rows:
    """Goals, and the cost of a decision."""
    rows = [["In play", "Scored", "Conceded", "ms a decision", "Times ours"]]
    for name, goals in found.goals.items():
        cost = found.milliseconds.get(name)
        costs = [f"{cost:.1f}", f"{cost / found.milliseconds[OURS]:.0f}"] if cost else ["", ""]
        title = "The expert itself" if name == EXPERT else name.title()
        rows.append([title, str(goals["scored"]), str(goals["conceded"]), *costs])
    return rows


def note(plan: Plan, found: Findings) -> str:
    """How the figures were got."""
    training, test = (
        f"{each['examples']:,} examples ({each['distinct'].get('kick', 0)} distinct kicks)"
        for each in (found.sets["training"], found.sets["test"])
    )
    lines = [
        STAND_IN,
        f"Trained on {training}, and tested on {test} from other matches.",
        _origin(found),
        f"Seeds: {plan.seeds}. They share the examples, so a 95% interval covers training alone.",
        f"Play is {plan.players} a side against expert:{EXPERT}, for {_cycles(plan):,} cycles in "
        "all, so a difference of a few goals means nothing.",
        "The paper's networks choose the command, and ours gives its power and angle.",
        f"The policies that played are in {found.policies[OURS].parent}.",
    ]
    return "\n".join(lines)


def _recordings(found: Findings) -> dict[str, list[str]] | None:
    if found.recordings is None:
        return None
    training, test = found.recordings
    return {"training": list(map(str, training)), "test": list(map(str, test))}


def _origin(found: Findings) -> str:
    if found.recordings is None:
        return "The matches were recorded in the simulator."
    training, test = found.recordings
    return f"Recordings: {len(training)} learned from, and {len(test)} held out, from {test[0]} on."


def _commands(found: Findings) -> Sequence[str]:
    """Those of the test, with the paper's first and in its order, and then their mean."""
    tested = found.sets["test"]["distinct"]
    usual = [name for name in PUBLISHED["combined"] if name in tested]
    return [*dict.fromkeys([*usual, *tested]), "macro"]


def _cycles(plan: Plan) -> int:
    return 4 * plan.half_cycles  # Two matches.
