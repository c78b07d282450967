"""From the server's messages to a player's senses, though some are lost, late or repeated."""

import math
from typing import Any

import numpy as np

from robocup_bridge.actions import VIEW_WIDTHS
from robocup_bridge.game.play_modes import Mode, is_restart, is_stoppage, read_call
from robocup_bridge.habits import CYCLE_MS
from robocup_bridge.percept import MAX_OBJECTS, NEITHER, SEEN_OBJECT, SIDES, Senses, Side
from robocup_bridge.protocol import Message
from robocup_bridge.protocol.body import SenseBody
from robocup_bridge.protocol.replies import Hear, Score, ServerParameters, Think
from robocup_bridge.protocol.see import See
from robocup_bridge.simulator.rules import DROP_BALL_TIME, STAMINA_MAX

_LONGEST_MATCH_S = 10**8  # A longer one is as good as endless.
_STILL_AT_THE_END = 5  # Cycles for which the clock stands at full time before that ends the match.
_WRITTEN = (
    *("cycle", "time", "mode", "mode_side", "stamina", "effort", "speed", "speed_direction"),
    *("neck", "view_width", "tackling", "view_cycle", "seen"),
)


class Scoreboard:
    """The clock, the mode and the score. A team shares one, so that one ear is enough for a call.

    Attributes:
        call: The referee's words for the mode, such as "goal_l_2".
        still_cycles: For how long the clock has stood still.
    """

    def __init__(self, call: str = "play_on") -> None:
        self.time = self.still_cycles = 0
        self.goals = [0, 0]
        self.call, self.mode, self.mode_side = "play_on", Mode.PLAY_ON, NEITHER
        self._ticks_in_mode, self._most_ticks = 0, math.inf
        self._calls_time = 0
        self._calls_heard: set[str] = set()
        self._full_time: float = math.inf
        self._plays_on_if_level = False
        self._begin(call)

    def note_rules(self, settings: ServerParameters) -> None:
        numbers = {k: v for k, v in settings.values.items() if not isinstance(v, str)}
        seconds = numbers.get("half_time", 0) * numbers.get("nr_normal_halfs", 0)
        has_an_end = 0 < seconds < _LONGEST_MATCH_S
        self._full_time = round(seconds * 1000 / CYCLE_MS) if has_an_end else math.inf
        tie_breaks = "nr_extra_halfs", "penalty_shoot_outs"
        self._plays_on_if_level = any(numbers.get(name) for name in tie_breaks)

    def note_call(self, time: int, call: str) -> None:
        if time > self._calls_time:
            self._calls_time, self._calls_heard = time, set()
        _, side, goals = read_call(call)
        if goals is not None:
            self.goals[side] = max(self.goals[side], goals)
        if time == self._calls_time and call not in self._calls_heard:
            self._calls_heard.add(call)
            self.time = max(self.time, time)
            self._begin(call)

    def note_cycle(self, time: int, still_cycles: int) -> None:
        """Mend the mode where the clock shows that a call was lost."""
        if time > self.time:
            self.time, self.still_cycles = time, 0
            self._ticks_in_mode += 1
        elif time == self.time:
            self.still_cycles = max(self.still_cycles, still_cycles)
        if self._ticks_in_mode > self._most_ticks:
            self._begin("play_on")
        if self.time >= self._full_time and self.still_cycles >= _STILL_AT_THE_END:
            decided = self.goals[0] != self.goals[1] or not self._plays_on_if_level
            if decided and not is_stoppage(self.mode):
                self._begin("time_over")

    def _begin(self, call: str) -> None:
        mode, side, _ = read_call(call)
        if mode is not None and self.mode != Mode.TIME_OVER:
            self.call, self.mode, self.mode_side, self._ticks_in_mode = call, mode, side, 0
            restart_ticks = DROP_BALL_TIME + 1 if is_restart(mode) else math.inf
            self._most_ticks = 2 if is_stoppage(mode) else restart_ticks


class Listener:
    """Keeps one player's senses, an array of one row, up to date.

    Cycles are counted by `sense_body`, because the match clock stands still before a kick-off.
    """

    def __init__(
        self,
        senses: Senses,
        board: Scoreboard,
        side: Side,
        team: str,
        number: int,
        goalie: bool = False,
    ):
        if side not in SIDES:
            raise ValueError(f"A side is 'l' or 'r', not {side!r}.")
        self.board = board
        self.body: SenseBody | None = None
        self._side = SIDES.index(side)
        row = senses[0]
        row["team"], row["side"], row["number"] = team.encode(), self._side, number % 100
        row["cycle"], row["stamina"], row["effort"] = 1, STAMINA_MAX, 1.0
        row["goalie"], row["view_width"] = goalie, VIEW_WIDTHS.index("normal")
        # Plain memory is written many times as fast as a record.
        self._fields: dict[str, Any] = {name: senses[name].data for name in _WRITTEN}
        self._objects = row["objects"].view(np.uint8).data
        self._cycle, self._time, self._view_time, self._still_cycles = 1, 0, 0, 0
        self._body_ms, self._call = -math.inf, ""
        self._is_counted = False  # Whether a `see` began this cycle, ahead of its `sense_body`.
        self.note_mode()

    def perceive(self, message: Message, ms: float | None = None) -> None:
        """Take in a message. With `ms`, its time of arrival, a repeated one can be told."""
        if isinstance(message, SenseBody):
            if self._time <= message.time:
                self._feel(message, ms)
        elif isinstance(message, See):
            if self._view_time <= message.time:
                self.take_view(message)
        else:
            self._hear(message)
        self.note_mode()

    def take_view(self, see: See) -> None:
        if not isinstance(see, See):
            raise TypeError(f"A player decides from a See, not {type(see).__name__}.")
        if see.time > self._time:
            self._begin_cycle(see.time)
            self._is_counted = True
        fields, rows = self._fields, see.objects[-MAX_OBJECTS:].tobytes()
        self._objects[: len(rows)], fields["seen"][0] = rows, len(rows) // SEEN_OBJECT.itemsize
        fields["view_cycle"][0] = max(1, self._cycle - (self._time - see.time))
        self._view_time = see.time

    def note_mode(self) -> None:
        if self._call != self.board.call:
            self._call = self.board.call
            self._fields["mode"][0] = self.board.mode
            self._fields["mode_side"][0] = self.board.mode_side

    def _hear(self, message: Message) -> None:
        match message:
            case Think():
                self._body_ms = -math.inf  # The next cycle can come at once.
            case Hear(time, "referee", call):
                self.board.note_call(time, call)
            case Score(_, ours, theirs):
                told = (ours, theirs) if self._side == 0 else (theirs, ours)
                self.board.goals = list(map(max, self.board.goals, told))
            case ServerParameters():
                self.board.note_rules(message)

    def _feel(self, body: SenseBody, ms: float | None) -> None:
        if ms is not None:
            if ms - self._body_ms < CYCLE_MS / 2 and body == self.body:
                return
            self._body_ms = ms
        if body.time > self._time or not self._is_counted:
            self._begin_cycle(body.time)
        self.body, self._is_counted, fields = body, False, self._fields
        fields["stamina"][0], fields["effort"][0], _ = body.stamina
        fields["speed"][0] = body.speed.magnitude
        fields["speed_direction"][0] = body.speed.direction or 0.0
        fields["neck"][0] = body.head_angle or 0.0
        fields["view_width"][0] = VIEW_WIDTHS.index(body.view.width)
        fields["tackling"][0] = body.tackling.expires_in % 100 if body.tackling else 0

    def _begin_cycle(self, time: int) -> None:
        self._still_cycles = self._still_cycles + 1 if time == self._time else 0
        self._fields["cycle"][0] = self._cycle = self._cycle + max(1, time - self._time)
        self._fields["time"][0] = self._time = time
        self.board.note_cycle(time, self._still_cycles)
