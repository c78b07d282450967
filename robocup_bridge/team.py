"""Players' conduct through a match: when each takes its place, and when it decides."""

import abc
from typing import TypeAlias

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from playsense_jit import kernel
from robocup_bridge.actions import ACTION, Actions, Verb, as_commands, order
from robocup_bridge.errors import MatchError
from robocup_bridge.game.play_modes import Mode, allows_moves
from robocup_bridge.habits import Habits
from robocup_bridge.percept import Senses
from robocup_bridge.protocol.commands import Command

Rows: TypeAlias = NDArray[np.int64]
Routines: TypeAlias = NDArray[np.void]

KICK_OFF_PLACES = np.array(
    [-10, -12 - 14j, -12 + 14j, -26 - 7j, -26 + 7j, -22 - 24j]  # noqa: RUF005
    + [-22 + 24j, -36, -36 - 16j, -36 + 16j, -48]
)
"""By shirt number. All are outside the centre circle, and any first few make a sound line-up."""
_IN_GOAL = -50 + 0j

ROUTINE = np.dtype(
    [
        ("place", np.complex128),  # Where it stands for a kick-off. 0 is for its number's place.
        ("placed", np.bool_),
        ("previous", ACTION),  # Its latest action,
        ("acted_cycle", np.int32),  # and when that was.
        ("due_cycle", np.int32),
    ],
    align=True,
)


class Team(abc.ABC):
    """Players that decide alike, in one match or in many. It knows no socket and no simulator.

    A subclass gives `decide`. A player decides from its own row of the senses alone.

    Attributes:
        habits: How its players use the server.
        regroups: Whether they take their places again after a goal and at half time.
        waits_after_turns: Whether they wait for a view that shows a turn. One who cannot tell an
            old view from a new one would make the same turn twice.
        changes_view: Whether they choose their view's width as they play.
    """

    habits: Habits
    regroups = True
    waits_after_turns = False
    changes_view = False

    def __init__(self, size: int) -> None:
        self.routines = np.zeros(size, ROUTINE)
        self.decisions = 0

    def act(self, senses: Senses, actions: Actions) -> None:
        """Fill in the action of each player whose turn it is. None has two turns in a cycle."""
        if not len(senses) == len(actions) == len(self.routines):
            raise MatchError(f"This team has {len(self.routines)} players, not {len(senses)}.")
        conduct = self.habits.cycles_per_decision, self.regroups, self.waits_after_turns
        rows = _begin_turns(senses, self.routines, actions, *conduct)
        if len(rows):
            actions[rows] = self.routines["previous"][rows] = self.decide(
                senses, self.routines, rows
            )
            self.decisions += len(rows)

    @abc.abstractmethod
    def decide(self, senses: Senses, routines: Routines, rows: Rows) -> Actions:
        """An action for each of `rows`."""

    def commands(self, actions: Actions) -> list[list[Command]]:
        """What each player is to send a server, for the actions that `act` has just filled in."""
        return list(map(as_commands, actions))


@register_jitable
def kick_off_place(number: int) -> complex:
    """For any number that a server may give."""
    return complex(KICK_OFF_PLACES[(number - 1) % len(KICK_OFF_PLACES)])


@kernel()
def _begin_turns(
    senses: Senses, routines: Routines, actions: Actions, period: int, regroups: bool, waits: bool
) -> Rows:
    """Move those who must take their places, and return the rows of those who must decide."""
    rows, count = np.empty(len(senses), np.int64), 0
    for row, (player, routine) in enumerate(zip(senses, routines)):  # noqa: B905
        if player.cycle < routine.due_cycle or player.mode == Mode.TIME_OVER.value:
            continue
        may_move = allows_moves(player.mode)
        if regroups and not may_move:
            routine.placed = False
        turned = routine.previous.verb in (Verb.TURN.value, Verb.MOVE.value)
        if may_move and not routine.placed:
            place = routine.place or kick_off_place(player.number)
            place = _IN_GOAL if player.goalie else place
            order(actions[row], Verb.MOVE.value, place.real, place.imag)
            order(routine.previous, Verb.MOVE.value, place.real, place.imag)
            routine.placed = True
        elif player.view_cycle > (routine.acted_cycle if waits and turned else 0):
            rows[count] = row
            count += 1
        else:
            continue
        routine.acted_cycle, routine.due_cycle = player.cycle, player.cycle + period
    return rows[:count]
