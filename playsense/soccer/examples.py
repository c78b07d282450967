"""A sample of the decisions in recordings and logs, and the habits of those who made them."""

import os
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Protocol

from tqdm import tqdm

from playsense.errors import UsageError
from playsense.imitation.sampling import BalancedSampler
from playsense.soccer.bands import Bands
from playsense.soccer.census import Census
from robocup_bridge import RecordingError
from robocup_bridge.habits import Habits
from robocup_bridge.observation import BODY, is_recollected
from robocup_bridge.pictures.views import VIEW_NAMES
from robocup_bridge.repertoire import BODY_SLOT, Form, Repertoire, discover
from robocup_bridge.sources import find_sources, read_events
from robocup_bridge.sources.decisions import Decision, read_decisions
from robocup_bridge.traffic import EVERYBODY, Cast

Paths = Iterable[str | os.PathLike[str]]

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


def read_all(
    recordings: Paths, inputs: Collection[str] = VIEW_NAMES, cast: Cast = EVERYBODY
) -> Iterator[tuple[Hashable, Decision]]:
    """Every decision, with something that stands for the player who made it."""
    files = find_sources(recordings)
    is_empty = True
    for file in tqdm(files, "reading", unit="file", leave=False, disable=None):
        for decision in read_decisions(file, inputs, cast):
            is_empty = False
            yield (file, decision.player.who), decision
    if not is_empty:
        return
    _require_present(cast, files)
    where = files[0] if len(files) == 1 else f"any of the {len(files)} recordings"
    sensed = "a `see` and a `sense_body`" if BODY in inputs or is_recollected(inputs) else "a `see`"
    raise RecordingError(
        f"No command follows {sensed} in {where}.\n"
        "A recording must hold a player's traffic in both directions, from its `init` on."
    )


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


def _require_present(cast: Cast, files: list[Path]) -> None:
    players = {event.player for file in files for event in read_events(file, body=False)}
    if players and not any(player in cast for player in players):
        numbers: dict[str, set[int]] = defaultdict(set)
        for player in players:
            numbers[player.team].add(player.number)
        teams = (f"{team} ({min(its)} to {max(its)})" for team, its in sorted(numbers.items()))
        raise UsageError(f"No player fits --team and --numbers. There are: {', '.join(teams)}.")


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
        return [[decision] for decision in self._sampler.sample()]


class _Runs:
    def __init__(self, size: int, seed: int) -> None:
        self._sampler = BalancedSampler[list[Decision]](-(-size // RUN_LENGTH), seed)
        self._latest: dict[Hashable, list[Decision]] = defaultdict(list)

    def offer(self, player: Hashable, decision: Decision) -> None:
        if not (run := self._latest[player]):
            self._sampler.offer("run", run)  # It goes on growing there.
        run.append(decision)
        if len(run) == RUN_LENGTH:
            del self._latest[player]

    def sample(self) -> list[list[Decision]]:
        return self._sampler.kept["run"]
