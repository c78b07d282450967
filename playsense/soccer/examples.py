"""A sample of the decisions in recordings and logs, and the habits of those who made them."""

from collections.abc import Collection, Hashable
from dataclasses import replace
from typing import NamedTuple, Protocol

from playsense.errors import UsageError
from playsense.imitation.sampling import BalancedSampler, in_handfuls
from playsense.soccer.bands import Bands
from playsense.soccer.census import Census
from playsense.soccer.reading import Paths, read_all
from robocup_bridge.decisions import Decision
from robocup_bridge.habits import Habits
from robocup_bridge.observation import is_recollected
from robocup_bridge.pictures.views import VIEW_NAMES
from robocup_bridge.repertoire import BODY_SLOT, Form, Repertoire, discover
from robocup_bridge.traffic import EVERYBODY, Cast

ANGLE = "direction"  # The parameter that goes round. The moment of a turn does not.
RUN_LENGTH = 400  # Decisions in a row, for a learner with a memory.


class Sample(NamedTuple):
    runs: list[list[Decision]]  # For a learner with a memory, each is one player's, in order.
    available: dict[str, int]  # How many of each body command the recordings hold.
    habits: Habits  # The commonest.
    repertoire: Repertoire
    teams: list[str]

    @property
    def decisions(self) -> list[Decision]:
        return [decision for run in self.runs for decision in run]

    def label(self, decision: Decision, slot: str = BODY_SLOT) -> int:
        """The place in the repertoire of the command that was given."""
        given = Form.of(decision.commands.get(slot))
        return [form[:2] for form in self.repertoire[slot]].index(given[:2])


def draw_sample(
    recordings: Paths,
    size: int,
    seed: int,
    inputs: Collection[str] = VIEW_NAMES,
    cast: Cast = EVERYBODY,
    *,
    in_runs: bool = False,
) -> Sample:
    """Read the recordings once, keeping `size` decisions with as many of each body command.

    With `in_runs` it keeps about that many, in runs of consecutive ones, as they come. Otherwise,
    for a student that recollects, it keeps at most that many, in `Bands`.
    """
    kind = _Runs if in_runs else Bands if is_recollected(inputs) else _Balanced
    keeper: _Keeper = kind(size, seed)
    census = Census()
    for player, decision in read_all(recordings, inputs, cast):
        keeper.offer(player, decision)
        census.count(decision)
    census.require_one_kind()
    require_enough(size, len(census.commands))
    runs = keeper.sample()
    repertoire = discover([each.commands for run in runs for each in run], census.slots())
    available = dict(sorted(census.commands.items()))
    habits = census.habits()
    if is_recollected(inputs):  # It decides in every cycle, however long those took.
        habits = replace(habits, cycles_per_decision=1, numbers=tuple(sorted(census.numbers)))
    return Sample(runs, available, habits, repertoire, census.teams)


def require_enough(size: int, commands: int) -> None:
    if size < commands:
        raise UsageError(f"{size} examples are too few for {commands} commands. Raise --examples.")


class _Keeper(Protocol):
    """A way to keep a sample, made from its size and a seed."""

    def offer(self, player: Hashable, decision: Decision) -> None: ...

    def sample(self) -> list[list[Decision]]: ...


class _Balanced:
    def __init__(self, size: int, seed: int) -> None:
        self._sampler = BalancedSampler[Decision](size, seed)

    def offer(self, player: Hashable, decision: Decision) -> None:
        self._sampler.offer(decision.name, decision)

    def sample(self) -> list[list[Decision]]:
        return in_handfuls(self._sampler.sample())


class _Runs:
    def __init__(self, size: int, seed: int) -> None:
        self._sampler = BalancedSampler[list[Decision]](-(-size // RUN_LENGTH), seed)
        self._latest: dict[str, tuple[Hashable, list[Decision]]] = {}  # One file's, by name.

    def offer(self, player: Hashable, decision: Decision) -> None:
        whose, run = self._latest.get(decision.player.who, (None, []))
        if whose != player or len(run) == RUN_LENGTH:
            _, run = self._latest[decision.player.who] = player, []
            self._sampler.offer("run", run)  # It goes on growing there.
        run.append(decision)

    def sample(self) -> list[list[Decision]]:
        return self._sampler.kept["run"]
