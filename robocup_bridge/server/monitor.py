"""Monitors such as rcssmonitor. They watch.

One on the server's own machine may also kick off, drop the ball or give a free kick.
"""

import re

import numpy as np

from robocup_bridge.address import Port
from robocup_bridge.complaints import Complaints
from robocup_bridge.game.play_modes import Mode
from robocup_bridge.percept import LEFT, NEITHER, RIGHT, Record
from robocup_bridge.server.guest import Guest
from robocup_bridge.server.show import spell_positions, spell_score
from robocup_bridge.simulator import Simulator, calls
from robocup_bridge.simulator.placing import place_player

PROTOCOLS = {3: 12, 4: 15, 5: 19}
"""A monitor's versions that are in text, each with the players' version of the same age."""

_FOUL = re.compile(rb"\(dispfoul (-?\d{1,9}) (-?\d{1,9}) (-1|0|1)\)")
_SIDES = {b"1": LEFT, b"0": NEITHER, b"-1": RIGHT}
_UNITS_A_METRE = 16
_MODE_NUMBERS = {  # Where a mode names a side, these are the left's. The right's follow them.
    Mode.BEFORE_KICK_OFF: 1,
    Mode.TIME_OVER: 2,
    Mode.PLAY_ON: 3,
    Mode.KICK_OFF: 4,
    Mode.KICK_IN: 6,
    Mode.FREE_KICK: 8,
    Mode.CORNER_KICK: 10,
    Mode.GOAL_KICK: 12,
    Mode.GOAL: 14,
    Mode.FREE_KICK_FAULT: 34,
    Mode.CATCH_FAULT: 36,
}


class Monitor(Guest):
    def __init__(
        self, simulator: Simulator, host: str, client: Port, version: int, complaints: Complaints
    ) -> None:
        super().__init__(host, client)
        self._match: Record = simulator.matches.view(np.recarray)[0]
        self._version, self._complaints = version, complaints
        self.wants_kick_off = False
        self._foul: tuple[int, complex] | None = None

    def show(self) -> None:
        match = self._match
        mode = _MODE_NUMBERS[Mode(match.mode)] + (match.mode_side == RIGHT)
        positions = spell_positions(match, log_version=self._version + 1)
        show = f"(show {match.time} (pm {mode}) (tm {spell_score(match)}) {positions})\0"
        self.send(show.encode())

    def obey(self, datagram: bytes) -> None:
        command = datagram.partition(b"\0")[0].strip()
        if command == b"(dispbye)":
            self.has_left = True
        elif not self.is_local:
            self._complaints.warn("A monitor on another machine can only watch.")
        elif command == b"(dispstart)":
            if self._match.mode == Mode.BEFORE_KICK_OFF:
                self._match.countdown, self.wants_kick_off = 1, True
        elif foul := _FOUL.fullmatch(command):
            spot = complex(int(foul[1]), int(foul[2])) / _UNITS_A_METRE
            self._foul = _SIDES[foul[3]], calls.on_pitch(spot)
        else:
            self._complaints.warn("A monitor can only kick off, drop the ball and give free kicks.")

    def intervene(self) -> None:
        """Make any call that was asked for. This must follow a step, which clears the calls."""
        match, foul, self._foul, self.wants_kick_off = self._match, self._foul, None, False
        if not foul or match.mode == Mode.TIME_OVER or not match.players["present"].any():
            return
        side, spot = foul
        calls.stop_play(match, Mode.DROP_BALL if side == NEITHER else Mode.FREE_KICK, side, spot)
        match.previous_ball, match.stuck_cycles = spot, 0
        if side == NEITHER:
            calls.play_on(match)
        for player in match.players:
            if player.present:
                place_player(match, player, side == NEITHER)
