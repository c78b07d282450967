"""What a count of recorded decisions tells of those who made them."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import TypeVar

from playsense.errors import UsageError
from robocup_bridge.decisions import Decision
from robocup_bridge.habits import CYCLE_MS, Habits
from robocup_bridge.protocol.commands import TurnNeck
from robocup_bridge.protocol.see import See
from robocup_bridge.repertoire import BODY_SLOT

T = TypeVar("T")

_RARE = 0.005  # A side command in fewer of the decisions only sets the player up.
_OFTEN = 0.2


class Census:
    """
    Attributes:
        commands: How many there were of each body command.
        numbers: Those on the players' shirts.
    """

    def __init__(self) -> None:
        self.commands: Counter[str] = Counter()
        self.numbers: set[int] = set()
        self._slots: Counter[str] = Counter()
        self._habits: Counter[Habits] = Counter()
        self._goalies: Counter[int] = Counter()
        self._pauses: dict[str, Counter[int]] = defaultdict(Counter)  # In cycles, by team.
        self._necks: Counter[str] = Counter()  # By team.
        self._decisions: Counter[str] = Counter()  # By team.
        self._views: dict[str, See] = {}
        self._on_old_views = self._cycles = 0

    def count(self, decision: Decision) -> None:
        player = decision.player
        self.commands[decision.name] += 1
        self._decisions[player.team] += 1
        self._necks[player.team] += TurnNeck.head in decision.commands
        self._habits[decision.habits] += 1
        for slot in decision.commands:
            self._slots[slot] += 1
        if player.goalie:
            self._goalies[player.number] += 1
        if decision.ms_since_previous is not None:
            self._pauses[player.team][max(1, round(decision.ms_since_previous / CYCLE_MS))] += 1
        self.numbers.add(player.number)
        earlier = self._views.get(player.who, decision.see)
        self._on_old_views += earlier is decision.see
        self._cycles += max(0, decision.see.time - earlier.time)
        self._views[player.who] = decision.see

    @property
    def teams(self) -> list[str]:
        return sorted(self._decisions)

    def slots(self) -> list[str]:
        """The body's, and each side command that is part of their play."""
        usual = {
            slot for slot, count in self._slots.items() if count > _RARE * self.commands.total()
        }
        return [BODY_SLOT, *sorted(usual - {BODY_SLOT})]

    def habits(self) -> Habits:
        period = _commonest(sum(self._pauses.values(), Counter()), 1)
        usual = _commonest(self._habits, Habits())
        return replace(usual, cycles_per_decision=period, goalie=_commonest(self._goalies, 0))

    def shows_a_world_model(self) -> bool:
        """Whether they go by more than the latest view could tell them."""
        decisions = self.commands.total()
        never_pause = decisions > (1 - _OFTEN) * self._cycles  # By the server's clock.
        return self.turn_their_necks() or (never_pause and self._on_old_views > _OFTEN * decisions)

    def turn_their_necks(self) -> bool:
        return self._necks.total() > _OFTEN * self.commands.total()

    def require_one_kind(self) -> None:
        """A blend of two teams that use the server differently would play like neither."""
        kinds = {
            None if self._necks[team] > _OFTEN * decisions else _commonest(self._pauses[team], 1)
            for team, decisions in self._decisions.items()
        }
        if len(kinds) > 1:
            raise UsageError(
                f"These are teams of different kinds: {', '.join(self.teams)}.\n"
                "Choose one with --team."
            )


def _commonest(counts: Counter[T], otherwise: T) -> T:
    return max(counts, key=counts.__getitem__, default=otherwise)
