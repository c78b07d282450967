"""`playsense reproduce observation`"""

from dataclasses import dataclass, replace
from pathlib import Path

from playsense.cli.command import Report
from playsense.cli.reproduce.base import Reproduce
from playsense.errors import UsageError
from playsense.experiments.observation.plan import QUICK, Plan
from playsense.ranges import require_fields_within

_RANGES = {"seed": (0, 10**9), "seeds": (1, 1000)}


@dataclass(frozen=True, kw_only=True)
class Observation(Reproduce):
    """Floyd, Turner and Aha (2017): can a soccer player be learned from pictures of its view?

    The default is the paper's full protocol beside our learner: about 25 minutes of one core.
    """

    recordings: tuple[Path, ...] = ()
    """Recordings, or folders of them. By default, matches are recorded in the simulator."""
    test: tuple[Path, ...] = ()
    """Recordings of other matches. By default, the last fifth of the folders is held out."""
    seeds: int | None = None
    """How many times to train each model: 3."""
    seed: int = 0
    """The first of their seeds. It also fixes the examples, and the matches."""
    players: int | None = None
    """On each side, in play: 1. The time that play takes is in proportion."""
    half_cycles: int | None = None
    """The length of a half in play: 750. Each model plays a match on each side."""

    def run(self) -> Report:
        require_fields_within(self, _RANGES)
        given = {name: getattr(self, name) for name in ("seeds", "players", "half_cycles")}
        given = {name: count for name, count in given.items() if count is not None}
        if self.test and not self.recordings:
            raise UsageError("With --test, also give the --recordings to learn from.")
        plan = replace(QUICK if self.quick else Plan(), seed=self.seed, **given)
        plan = replace(plan, course=replace(plan.course, label=self.label))
        where = self.workplace("observation")

        from playsense.experiments.observation import figure, tables
        from playsense.experiments.observation.split import divide
        from playsense.experiments.observation.stages import conduct
        from playsense.imitation.resnet import fetch_weights
        from robocup_bridge import Rules, Simulator

        Simulator.check(1, plan.players, plan.seed)
        Rules(plan.half_cycles)
        recordings = divide(self.recordings, self.test) if self.recordings else None
        found = conduct(plan, recordings, fetch_weights(), where)
        figure.draw(plan, found, curve := where.out / f"{self.prefix}curve.png")
        shown = tables.scores(found), tables.play(found)
        return self.publish(
            where, tables.data(plan, found), shown, tables.note(plan, found), [curve]
        )
