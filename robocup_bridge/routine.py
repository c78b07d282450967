"""A player's conduct through a match: when to take its place, when to decide, when to leave."""

import re
from collections.abc import Callable

from robocup_bridge.habits import Habits
from robocup_bridge.protocol import Message
from robocup_bridge.protocol.body import SenseBody
from robocup_bridge.protocol.commands import BodyCommand, Command, Done, Move, Turn
from robocup_bridge.protocol.replies import ErrorReply, Hear, Joined, Score, Think
from robocup_bridge.protocol.see import See

KICK_OFF_PLACES = (
    *((-10, 0), (-12, -14), (-12, 14), (-26, -7), (-26, 7), (-22, -24)),
    *((-22, 24), (-36, 0), (-36, -16), (-36, 16), (-48, 0)),
)
"""By shirt number. All are outside the centre circle, and any first few make a sound line-up."""

_GOAL = re.compile(r"goal_([lr])_(\d{1,9})")


class Routine:
    """Messages go into `perceive` and commands come out of `act`, with no I/O.

    Time is kept by counting `sense_body`, because the match clock stands still before a kick-off.
    """

    def __init__(self, joined: Joined, habits: Habits, decide: Callable[[See], BodyCommand]):
        self.side = joined.side
        self.time = 0
        self.play_mode = joined.play_mode
        self.goals = {"l": 0, "r": 0}
        self.decisions = 0
        self.errors: list[str] = []

        self._decide = decide
        self._period = habits.cycles_per_decision
        self._place = Move(*KICK_OFF_PLACES[(joined.number - 1) % len(KICK_OFF_PLACES)])
        self._must_move = joined.play_mode == "before_kick_off"
        self._cycle = 0
        self._due_cycle = 0
        self._see: See | None = None
        self._blind_until_cycle = 0
        self._synchronous = False
        self._owes_done = False

    @property
    def finished(self) -> bool:
        return self.play_mode == "time_over"

    def perceive(self, message: Message) -> None:
        match message:
            case SenseBody():
                self._cycle += 1
                self.time = message.time
            case See() if self._cycle >= self._blind_until_cycle:
                self._see = message
            case Think():
                self._synchronous = True
                self._owes_done = True
            case Hear(time, "referee", call) if not self.finished:
                self.time = time
                self._obey_referee(call)
            case Score(_, ours, theirs):
                self.goals = {side: ours if side == self.side else theirs for side in self.goals}
            case ErrorReply(reason):
                self.errors.append(reason)

    def act(self) -> list[Command]:
        """What to send now. Call it once the messages that have arrived are all perceived."""
        if self.finished or (self._synchronous and not self._owes_done):
            return []
        commands = self._body_commands()
        if self._owes_done:
            self._owes_done = False
            commands.append(Done())
        return commands

    def _obey_referee(self, call: str) -> None:
        self.play_mode = call
        if goal := _GOAL.fullmatch(call):
            self.goals[goal[1]] = int(goal[2])
        if goal or call == "before_kick_off":
            self._must_move = True

    def _body_commands(self) -> list[Command]:
        if self._cycle < self._due_cycle:
            return []
        command: Command
        if self._must_move:
            self._must_move = False
            command = self._place
        elif self._see is not None:
            self.decisions += 1
            command = self._decide(self._see)
        else:
            return []
        self._due_cycle = self._cycle + self._period
        if isinstance(command, Turn | Move):
            # It takes effect next cycle. Acting on an older view would make the same turn twice.
            self._see, self._blind_until_cycle = None, self._cycle + 1
        return [command]
