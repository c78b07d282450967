"""When the first half begins: once the teams have come, or when a monitor asks."""

from robocup_bridge.percept import MAX_PLAYERS, Record
from robocup_bridge.server.door import Door
from robocup_bridge.simulator import Rules

LONE_TEAM_WAIT = 300  # Cycles after the latest player joined, before one team kicks off alone.


class KickOff:
    """Keeps a match's countdown."""

    def __init__(self, match: Record, door: Door) -> None:
        self._match, self._door, self._at_first = match, door, match.copy()

    def count_afresh(self) -> None:
        """For when a player joins or leaves. Chance starts afresh too, so a seed fixes the play."""
        if self._door.has_begun:
            return
        match = self._match
        match["countdown"] = self._wait()
        match["cycle"], match["random"] = 0, self._at_first["random"]
        match["players"]["view_ticks"] = self._at_first["players"]["view_ticks"]

    def hold_for_a_team(self) -> None:
        """A stray `init` is no team. If it kicked off alone, its leaving would end the match."""
        seats, monitors = self._door.seats.values(), self._door.monitors
        is_asked_for = seats and any(monitor.wants_kick_off for monitor in monitors)
        if not (is_asked_for or self._sides() == 2 or any(seat.has_spoken for seat in seats)):
            self._match["countdown"] = self._wait()

    def _wait(self) -> int:
        wait = int(self._match["kick_off_wait"])
        if self._sides() < 2:
            return max(wait, LONE_TEAM_WAIT)
        if len(self._door.seats) == 2 * MAX_PLAYERS and not self._door.monitors:
            return min(wait, Rules.kick_off_wait)
        return wait

    def _sides(self) -> int:
        return len({index // MAX_PLAYERS for index in self._door.seats})
