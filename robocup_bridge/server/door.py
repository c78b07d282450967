"""The server's well-known port, where clients ask for a seat."""

import contextlib
import logging
import re

from robocup_bridge.address import Port, listen
from robocup_bridge.complaints import Complaints
from robocup_bridge.game.play_modes import Mode, spell_call
from robocup_bridge.habits import Habits
from robocup_bridge.percept import MAX_PLAYERS, SIDES, Side
from robocup_bridge.protocol.codec import encode, parse_request
from robocup_bridge.protocol.commands import MAX_COMMAND_BYTES
from robocup_bridge.protocol.message import LATEST_VERSION, UNSTATED_VERSION
from robocup_bridge.protocol.replies import ErrorReply, Joined, Ok, Rejoined
from robocup_bridge.protocol.session import MAX_TEAM_NAME, TEAM_NAME, Init, Reconnect
from robocup_bridge.server.guest import Guest
from robocup_bridge.server.monitor import PROTOCOLS, Monitor
from robocup_bridge.server.parameters import parameters
from robocup_bridge.server.seat import Seat
from robocup_bridge.simulator import Simulator
from robocup_bridge.simulator.state import NOBODY

MAX_MONITORS = 16

_MONITOR = re.compile(rb"\(dispinit(?: version (-?\d{1,3})[.\d]*)? *\)")
_OWN_PORT_VERSION = 8  # From here on a player must use its own port, and gets named parameters.
_NO_PLACE = "no_more_player_or_goalie_or_illegal_client_version"
_logger = logging.getLogger(__name__)


class _RefusedError(Exception):
    """Its argument is the reason, in the real server's words."""


class Door:
    """
    Attributes:
        seats: Those who are playing, by their index in the match.
        monitors: Those who are watching.
        teams: The names of the teams so far. The first plays on the left.
    """

    def __init__(self, simulator: Simulator, host: str, port: int, synchronous: bool) -> None:
        self.seats: dict[int, Seat] = {}
        self.monitors: list[Monitor] = []
        self.teams: list[str] = []
        self._simulator, self._match = simulator, simulator.matches[0]
        self._synchronous, self._complaints = synchronous, Complaints(_logger)
        self._hosts: dict[int, str] = {}  # From which each player joined.
        self._shirts = self._match["players"].reshape(2, MAX_PLAYERS)
        self.socket = listen(host, port)

    @property
    def has_begun(self) -> bool:
        return bool(self._match["time"] > 0 or self._match["mode"] != Mode.BEFORE_KICK_OFF)

    def receive(self) -> Guest | None:
        """Answer a datagram that has arrived. Returns the player or monitor that it let in."""
        with contextlib.suppress(OSError):
            datagram, client = self.socket.recvfrom(MAX_COMMAND_BYTES)
            try:
                return self._answer(datagram, client)
            except _RefusedError as refusal:
                self.socket.sendto(encode(ErrorReply(str(refusal))), client)
        return None

    def see_off(self, guest: Guest) -> None:
        if isinstance(guest, Monitor):
            self.monitors.remove(guest)
        elif isinstance(guest, Seat):
            del self.seats[guest.index]
            guest.player["present"] = False
            if self._match["holder"] == guest.index:
                self._match["holder"] = NOBODY

    def _answer(self, datagram: bytes, client: Port) -> Guest | None:
        if asked := _MONITOR.match(datagram):
            return self._admit_monitor(int(asked[1] or 1), client)
        request = parse_request(datagram)
        seat = next((seat for seat in self.seats.values() if seat.client == client), None)
        if seat and not seat.has_left:
            if isinstance(request, Init):  # It was repeated, or our answer was lost.
                seat.send(encode(Joined(*self._shirt(seat), self._play_mode())))
            elif seat.player["protocol"] < _OWN_PORT_VERSION:
                seat.obey(datagram)
            else:
                seat.send(encode(ErrorReply("only_init_allowed_on_init_port")))
            return None
        if isinstance(request, Init):
            return self._admit(request, client)
        if isinstance(request, Reconnect):
            return self._readmit(request, client)
        if isinstance(request, ErrorReply):  # Two servers would answer each other for ever.
            return None
        raise _RefusedError(
            "illegal_teamname" if datagram.startswith(b"(init ") else "unknown_command"
        )

    def _admit(self, request: Init, client: Port) -> Seat:
        name = request.team
        if not TEAM_NAME.fullmatch(name):
            too_long = "_or_too_long_teamname" if len(name) > MAX_TEAM_NAME else ""
            raise _RefusedError(f"illegal_teamname{too_long}")
        # Until the kick-off, whoever leaves gives up a number, and a team that leaves its side.
        taken = self._shirts["team"] != b"" if self.has_begun else self._shirts["present"]
        open_sides = [self.teams.index(name)] if name in self.teams else []
        open_sides += [side for side in (0, 1) if not taken[side].any()]
        if not open_sides:
            raise _RefusedError("no_more_team")
        side, version = open_sides[0], request.version
        version = UNSTATED_VERSION if version is None else version
        second_goalie = request.goalie and self._shirts["goalie"][side][taken[side]].any()
        if taken[side].all() or second_goalie or not 1 <= version < LATEST_VERSION + 1:
            raise _RefusedError(_NO_PLACE)

        number = int(taken[side].argmin()) + 1
        seat = self._seat(side * MAX_PLAYERS + number - 1, client)
        self.teams[side : side + 1] = [name]
        self._simulator.join(side, number, name, Habits(version), request.goalie)
        seat.send(encode(Joined(*self._shirt(seat), self._play_mode())))
        if version >= _OWN_PORT_VERSION:
            self._tell_settings(seat, version)
        if seat.player["synch_see"]:
            seat.send(encode(Ok("synch_see")))
        return seat

    def _readmit(self, request: Reconnect, client: Port) -> Seat:
        if self._match["mode"] == Mode.PLAY_ON:
            raise _RefusedError("cannot_reconnect_while_playon")
        players = self._match["players"][["team", "number"]].tolist()
        if (shirt := (request.team.encode(), request.number)) not in players:
            raise _RefusedError("no_such_team_or_player")
        index = players.index(shirt)
        if index in self.seats:
            raise _RefusedError("player_is_still_connected")
        if self._hosts.get(index) != client[0]:
            raise _RefusedError("player_joined_from_another_host")
        seat = self._seat(index, client)
        seat.player["present"] = True
        seat.send(encode(Rejoined(self._shirt(seat)[0], self._play_mode())))
        return seat

    def _admit_monitor(self, version: int, client: Port) -> Monitor | None:
        if version not in PROTOCOLS:
            self._complaints.warn(
                "A monitor asked for version %d. Give it --client-version 5.", version
            )
            raise _RefusedError("illegal_client_version")
        if any(monitor.client == client for monitor in self.monitors):
            return None
        if len(self.monitors) == MAX_MONITORS:
            raise _RefusedError("no_more_monitor")
        host = self.socket.getsockname()[0]
        monitor = Monitor(self._simulator, host, client, version, self._complaints)
        self.monitors.append(monitor)
        self._tell_settings(monitor, PROTOCOLS[version])
        return monitor

    def _tell_settings(self, guest: Guest, version: float) -> None:
        for setting in parameters(self._match, self._synchronous, version):
            guest.send(encode(setting))

    def _seat(self, index: int, client: Port) -> Seat:
        self.seats[index] = Seat(self._simulator, index, self.socket.getsockname()[0], client)
        self._hosts[index] = client[0]
        return self.seats[index]

    def _shirt(self, seat: Seat) -> tuple[Side, int]:
        return SIDES[seat.player["side"]], int(seat.player["number"])

    def _play_mode(self) -> str:
        return spell_call(self._match["mode"], self._match["mode_side"])
