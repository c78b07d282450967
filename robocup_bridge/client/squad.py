"""A team's side of the conversation with a server, with no I/O: messages in, commands out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robocup_bridge.actions import ACTION, Verb
from robocup_bridge.client.listener import Listener, Scoreboard
from robocup_bridge.game.play_modes import Mode
from robocup_bridge.habits import CYCLE_MS, CYCLES_A_VIEW
from robocup_bridge.percept import SENSES, Side
from robocup_bridge.protocol import Message
from robocup_bridge.protocol.commands import AskScore, Batch, Command, Done
from robocup_bridge.protocol.replies import ErrorReply, Joined, Think
from robocup_bridge.team import Team

_MOST_OWED = 3  # Cycles.
_MOST_ERRORS = 1000  # That are kept.


class MatchState(NamedTuple):
    """A match as our team knows it."""

    side: Side
    time: int  # The match clock, in cycles.
    play_mode: str
    goals: tuple[int, int]  # Left, right.
    decisions: int
    errors: tuple[str, ...]  # The reason in each error reply from the server.


class Squad:
    """Players are known by their place in `seats`. With `goalie`, the first keeps goal.

    Attributes:
        synchronous: Whether the server waits for the players, as its first `think` shows.
    """

    def __init__(
        self, team: Team, name: str, seats: Sequence[Joined], goalie: bool = False
    ) -> None:
        self.synchronous = False
        self._team, self._side = team, seats[0].side
        self._board = Scoreboard(seats[-1].play_mode)
        self._senses = np.zeros(len(seats), SENSES)
        self._listeners = [
            Listener(
                self._senses[row : row + 1],
                self._board,
                seat.side,
                name,
                seat.number,
                goalie and row == 0,
            )
            for row, seat in enumerate(seats)
        ]
        self._errors: list[str] = []
        self._thinking: set[int] = set()
        self._answered_cycles = self._senses["cycle"].copy()
        self._asked_score_at = -1
        self._ms = 0.0
        self._paced_ms: float | None = None
        self._cycles_owed = np.zeros(len(seats))

    @property
    def finished(self) -> bool:
        return self._board.mode == Mode.TIME_OVER

    @property
    def state(self) -> MatchState:
        board, (left, right) = self._board, self._board.goals
        record = self._team.decisions, tuple(self._errors)
        return MatchState(self._side, board.time, board.call, (left, right), *record)

    @property
    def is_waiting(self) -> bool:
        """Whether a cycle has begun, and some of what the players get in it has yet to come."""
        if self.synchronous:
            return 0 < len(self._thinking) < len(self._listeners)
        cycles, habits = self._senses["cycle"], self._team.habits
        begun = cycles > self._answered_cycles
        # A view that is out of step is not waited for: a late command costs more than an old view.
        period = np.take(CYCLES_A_VIEW, self._senses["view_width"])
        expects_view = habits.views_in_step & (cycles - self._senses["view_cycle"] >= period)
        return bool(begun.any() and (expects_view | ~begun).any())

    def perceive(self, row: int, message: Message, ms: float) -> None:
        self._ms = ms
        self._listeners[row].perceive(message, ms)
        if isinstance(message, Think):
            self.synchronous = True
            self._thinking.add(row)
        elif isinstance(message, ErrorReply) and len(self._errors) < _MOST_ERRORS:
            self._errors.append(message.reason)

    def act(self) -> list[tuple[int, Command]]:
        """What each player is to send now. Call it once what has arrived is all perceived."""
        if self.finished or (self.synchronous and not self._thinking):
            return []
        for listener in self._listeners:
            listener.note_mode()
        actions = np.zeros(len(self._senses), ACTION)
        self._team.act(self._senses, actions)
        if not self.synchronous and self._team.habits.cycles_per_decision > 1:
            self._keep_pace(actions["verb"] != Verb.NONE)
        commands: list[tuple[int, Command]] = [
            (row, Batch.of(given))
            for row, given in enumerate(self._team.commands(actions))
            if given
        ]
        commands += self._repeated_requests()
        commands += [(row, Done()) for row in sorted(self._thinking)]
        self._thinking.clear()
        self._answered_cycles[:] = self._senses["cycle"]
        return commands

    def _keep_pace(self, acted: NDArray[np.bool_]) -> None:
        """A teacher that pauses does so by its watch, and so gains on a server that runs slow."""
        if self._paced_ms is not None:
            passed = self._senses["cycle"] - self._answered_cycles
            self._cycles_owed += (self._ms - self._paced_ms) / CYCLE_MS - passed
            self._cycles_owed.clip(-_MOST_OWED, _MOST_OWED, out=self._cycles_owed)
        self._paced_ms = self._ms
        early = acted & (self._cycles_owed >= 1)
        self._team.routines["due_cycle"] -= early
        self._cycles_owed -= early

    def _repeated_requests(self) -> list[tuple[int, Command]]:
        """Ask again for a view that was not granted, and for the score when the clock stops."""
        habits, board = self._team.habits, self._board
        requests: list[tuple[int, Command]] = [
            (row, request)
            for row in np.flatnonzero(self._senses["cycle"] > self._answered_cycles).tolist()
            if not self._team.changes_view
            if (body := self._listeners[row].body) and body.view.width != habits.view_width
            for request in habits.requests()
        ]
        if board.still_cycles >= 2 and board.time > max(self._asked_score_at, 0):
            self._asked_score_at = board.time
            requests.append((0, AskScore()))
        return requests
