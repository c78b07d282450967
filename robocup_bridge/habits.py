"""How a player uses the server, apart from what it decides."""

from dataclasses import dataclass
from numbers import Integral
from typing import get_args

from robocup_bridge.errors import MatchError
from robocup_bridge.percept import MAX_PLAYERS
from robocup_bridge.protocol.commands import (
    ChangeView,
    Command,
    Init,
    SynchSee,
    ViewQuality,
    ViewWidth,
)
from robocup_bridge.protocol.message import UNSTATED_VERSION

CYCLE_MS = 100
SYNCH_SEE_VERSION = 18  # From here on, views are in step with the cycle without being asked.
CYCLES_A_VIEW = (1, 2, 3)  # By width, when they are in step.

_MOST = 100  # Far beyond any protocol version, or any pause in cycles.


@dataclass(frozen=True)
class Habits:
    """A learned player keeps its teacher's, so that it sees in play what it saw in training."""

    protocol: float = UNSTATED_VERSION
    view_width: ViewWidth = "normal"
    view_quality: ViewQuality = "high"
    synch_see: bool = False
    cycles_per_decision: int = 1
    goalie: int = 0  # The number of the player who keeps goal, if any does.
    numbers: tuple[int, ...] = ()  # Of the players, where each has a part of its own.

    def __post_init__(self) -> None:
        if not (
            self.view_width in get_args(ViewWidth)
            and self.view_quality in get_args(ViewQuality)
            and 1 <= self.protocol <= _MOST
            and self.synch_see in (True, False)
            and _is_among(range(1, _MOST + 1), self.cycles_per_decision)
            and len(self.numbers) <= MAX_PLAYERS
            and _is_among(range(MAX_PLAYERS + 1), self.goalie, *self.numbers)
        ):
            raise MatchError(
                f"no player can have {self}: a view's width is one of "
                f"{', '.join(get_args(ViewWidth))}, and its numbers are small and whole"
            )

    @property
    def views_in_step(self) -> bool:
        return self.synch_see or self.protocol >= SYNCH_SEE_VERSION

    def part_for(self, number: int) -> int:
        """Whose part a student of this number plays. As in the league, number 1 keeps goal.

        >>> [Habits(goalie=11, numbers=(2, 3, 11)).part_for(number) for number in (1, 2, 3, 4)]
        [11, 2, 3, 3]
        """
        if self.goalie and number in (1, self.goalie):
            number = 1 + self.goalie - number
        outfield = [each for each in self.numbers if each != self.goalie]
        if number in self.numbers or not outfield:
            return number
        return outfield[(number - 1) % len(outfield)]

    def greeting(self, team: str, goalie: bool = False) -> Init:
        """The command with which to join a team."""
        return Init(team, None if self.protocol == UNSTATED_VERSION else self.protocol, goalie)

    def requests(self) -> list[Command]:
        """The commands that set up the view, once joined."""
        requests: list[Command] = [SynchSee()] if self.synch_see else []
        if (self.view_width, self.view_quality) != (Habits.view_width, Habits.view_quality):
            requests.append(ChangeView(self.view_width, self.view_quality))
        return requests


def _is_among(allowed: range, *values: object) -> bool:
    return all(isinstance(value, Integral) and int(value) in allowed for value in values)
