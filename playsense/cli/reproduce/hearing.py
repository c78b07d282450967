"""`playsense reproduce hearing`"""

from dataclasses import dataclass
from typing import Annotated, Any

from tyro.conf import arg

from hearing_plugin.tasks import Goal
from playsense.cli.command import Report
from playsense.cli.reproduce.base import Reproduce
from playsense.errors import UsageError
from playsense.experiments.hearing.conditions import CONDITIONS, TIME_LIMITS
from playsense.ranges import require_fields_within

_RANGES = {"seed": (0, 10**9), "seeds": (1, 1000), "steps": (1, 10**9), "episodes": (1, 10**6)}
_QUICK: dict[str, Any] = {
    "conditions": ("vision", "raw", "pitch", "pitch-50", "binaural"),
    "goals": ("any-room",),
    "seeds": 1,
    "steps": 2000,
    "episodes": 5,
}
_FULL: dict[str, Any] = {
    "conditions": tuple(CONDITIONS),
    "goals": tuple(TIME_LIMITS),
    "seeds": 5,
    "steps": None,
    "episodes": 100,
}


@dataclass(frozen=True, kw_only=True)
class Hearing(Reproduce):
    """Woubie et al. (2019): does an agent that hears find a goal among five rooms sooner?

    The default is the paper's full protocol and our conditions, and needs over a day of one core.
    """

    conditions: Annotated[
        tuple[str, ...], arg(metavar="NAME...", help=f"Only these of: {', '.join(CONDITIONS)}.")
    ] = ()
    goals: tuple[Goal, ...] = ()
    """Only these ways to place the goal."""
    seeds: int | None = None
    """How many agents to train in each cell. The paper has 5."""
    seed: int = 0
    """The first of their seeds."""
    steps: int | None = None
    """Train for no more steps than this. The paper has 600,000."""
    episodes: int | None = None
    """How many to test each agent on. The paper has 100."""
    so_far: bool = False
    """Train nothing, and report on the agents that are finished."""

    def run(self) -> Report:
        usual = _QUICK if self.quick else _FULL
        require_fields_within(self, _RANGES)
        if unknown := set(self.conditions) - set(CONDITIONS):
            raise UsageError(
                f"There is no condition {unknown.pop()}.\nGive: {' '.join(CONDITIONS)}"
            )
        chosen = {name: getattr(self, name) or usual[name] for name in usual}
        chosen["seeds"] = range(self.seed, self.seed + chosen["seeds"])
        where = self.workplace("hearing")

        from playsense.experiments.hearing import figures, table
        from playsense.experiments.hearing.protocol import Protocol

        protocol = Protocol(**chosen)
        if not protocol.trainings():
            raise UsageError("Those conditions are run with the goal any-room only. Add that goal.")
        cells = protocol.carry_out(where, train=not self.so_far)
        if not cells:
            raise UsageError(f"{where.out} holds no such agent yet. Leave --so-far out to train.")
        records = table.records(cells)
        return self.publish(
            where,
            {"cells": records},
            [[table.HEADINGS, *map(table.row, records)]],
            table.NOTE.format(protocol.episodes),
            figures.draw(cells, where.out, self.prefix, self.label),
        )
