"""Staging a logged cycle in the simulator, for what each player sees and feels there."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from robocup_bridge.habits import CYCLE_MS, CYCLES_A_VIEW, Habits
from robocup_bridge.logs.bodies import Bodies
from robocup_bridge.logs.rcg import Show
from robocup_bridge.logs.show_scanner import SHOWN, scan_show
from robocup_bridge.percept import MAX_PLAYERS, SEEN_OBJECT, SIDES
from robocup_bridge.protocol.commands import ChangeView, SynchSee
from robocup_bridge.protocol.see import See
from robocup_bridge.simulator import Simulator
from robocup_bridge.simulator.cycle import perceive
from robocup_bridge.traffic import Player

_ROUND = math.lcm(*CYCLES_A_VIEW)  # Cycles after which any beat of views repeats.
_OVERDUE = 100  # Ticks since the latest view.
_VIEW_MS = (75, 150, 300)  # Between views that are out of step, by width. Low quality halves it.
_VIEWER = ["present", "views_due", "synch_see", "view_width", "low_quality"]


class Stage:
    """Players go by their index in the match: the left team's by number, then the right's."""

    def __init__(self) -> None:
        self._simulator = Simulator()
        self._players = self._simulator.matches["players"][0]
        self._senses = self._simulator.senses.reshape(-1)
        self._shown = np.zeros(2 * MAX_PLAYERS, SHOWN)
        self._viewers = self._players[_VIEWER]
        self._rows = [objects.view(np.uint8).data for objects in self._senses["objects"]]
        self.bodies = Bodies(self._players, self._senses, self._shown)

    def join(self, player: Player) -> int:
        """Seat a player, and return its index."""
        side = SIDES.index(player.side)
        self._simulator.join(side, player.number, player.team, Habits(player.protocol))
        index = side * MAX_PLAYERS + player.number - 1
        self._players["view_ticks"][index] = 0
        return index

    def set_view(self, index: int, request: ChangeView | SynchSee) -> None:
        if isinstance(request, SynchSee):
            self._players["synch_see"][index], self._players["low_quality"][index] = True, False
        else:
            side, seat = divmod(index, MAX_PLAYERS)
            self._simulator.change_view(side, seat + 1, request.width, request.quality or "high")

    def pass_unseen(self, cycles: int) -> None:
        """Keep the beat of each player's views through cycles of which the game log has nothing."""
        for _ in range(min(cycles, _ROUND + cycles % _ROUND)):
            perceive(self._simulator.matches, self._simulator.senses)

    def set(self, show: Show) -> bool:
        """Go on to a cycle. False if its line is malformed."""
        is_whole = scan_show(show.line, show.start, self._simulator.matches, self._shown)
        # The beat of views that are out of step with the cycle is not known, so each cycle has one.
        self._players["view_ticks"][~self._players["synch_see"]] = _OVERDUE
        perceive(self._simulator.matches, self._simulator.senses)
        return is_whole

    def views(self, time: int, indices: Iterable[int]) -> Iterator[tuple[int, See, bool]]:
        """Each new view, and whether it came before the player's commands of this cycle.

        Out of step, views come every 150 ms, and the one that a command follows is most often of
        the cycle before. At every 75 ms or less, it is most often of the same.
        """
        viewers, seen = self._viewers.tolist(), self._senses["seen"].tolist()
        for index in indices:
            present, due, in_step, width, low_quality = viewers[index]
            if present and due:
                # NumPy takes several times as long to copy records.
                rows = bytearray(self._rows[index][: seen[index] * SEEN_OBJECT.itemsize])
                is_early = in_step or _VIEW_MS[width] / (1 + low_quality) < CYCLE_MS
                yield index, See(time, np.frombuffer(rows, SEEN_OBJECT)), is_early
