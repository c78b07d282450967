"""Reading the decisions in any number of recordings and logs, one at a time."""

import itertools
import os
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from tqdm import tqdm

from playsense.errors import UsageError
from playsense.soccer.census import Census
from robocup_bridge import RecordingError
from robocup_bridge.decisions import Decision, read_decisions
from robocup_bridge.observation import BODY, is_recollected
from robocup_bridge.pictures.views import VIEW_NAMES
from robocup_bridge.sources import find_sources
from robocup_bridge.traffic import EVERYBODY, Cast, Player

Paths = Iterable[str | os.PathLike[str]]

_SURVEYED = 2000  # Decisions.


def read_all(
    recordings: Paths, inputs: Collection[str] = VIEW_NAMES, cast: Cast = EVERYBODY
) -> Iterator[tuple[Hashable, Decision]]:
    """Every decision, with something that stands for the player who made it."""
    files, audition = find_sources(recordings), _Audition(**vars(cast))
    is_empty = True
    for file in tqdm(files, "reading", unit="file", leave=False, disable=None):
        for decision in read_decisions(file, inputs, audition):
            is_empty = False
            yield (file, decision.player.who), decision
    if not is_empty:
        return
    audition.require_somebody()
    where = files[0] if len(files) == 1 else f"any of the {len(files)} recordings"
    sensed = "a `see` and a `sense_body`" if BODY in inputs or is_recollected(inputs) else "a `see`"
    raise RecordingError(
        f"No command follows {sensed} in {where}.\n"
        "A recording must hold a player's traffic in both directions, from its `init` on."
    )


def survey(recordings: Paths, cast: Cast = EVERYBODY) -> Census:
    """A census of the first decisions, which tells what kind of student they need."""
    census = Census()
    for _, decision in itertools.islice(read_all(recordings, cast=cast), _SURVEYED):
        census.count(decision)
    census.require_one_kind()
    return census


@dataclass(frozen=True)
class _Audition(Cast):
    """A cast that notes who came, so that no second reading is needed to say who was there."""

    came: dict[Player, bool] = field(default_factory=dict, compare=False)

    def __contains__(self, player: Player) -> bool:
        return self.came.setdefault(player, super().__contains__(player))

    def require_somebody(self) -> None:
        if self.came and not any(self.came.values()):
            numbers: dict[str, set[int]] = defaultdict(set)
            for player in self.came:
                numbers[player.team].add(player.number)
            teams = (f"{team} ({min(its)} to {max(its)})" for team, its in sorted(numbers.items()))
            raise UsageError(f"No player fits --team and --numbers. There are: {', '.join(teams)}.")
