"""The server's well-known port, where clients ask for a seat."""

import contextlib
import socket

from robocup_bridge.errors import ProtocolError, ServerError
from robocup_bridge.habits import Habits
from robocup_bridge.percept import MAX_PLAYERS, SIDES, Side
from robocup_bridge.play_modes import Mode, spell_call
from robocup_bridge.protocol import Message, encode, parse
from robocup_bridge.protocol.commands import MAX_TEAM_NAME, TEAM_NAME, Init, Reconnect
from robocup_bridge.protocol.message import LATEST_VERSION, UNSTATED_VERSION
from robocup_bridge.protocol.replies import ErrorReply, Joined, Ok, Rejoined
from robocup_bridge.server.parameters import parameters
from robocup_bridge.server.seat import MAX_COMMAND_BYTES, Seat
from robocup_bridge.simulator import Simulator

_OWN_PORT_VERSION = 8  # From here on a player must use its own port, and gets named parameters.
_NO_PLACE = "no_more_player_or_goalie_or_illegal_client_version"


class _RefusedError(Exception):
    """Its argument is the reason, in the real server's words."""


class Door:
    """
    Attributes:
        seats: Those who are playing, by their index in the match.
        teams: The names of the teams so far. The first plays on the left.
    """

    def __init__(self, simulator: Simulator, host: str, port: int, synchronous: bool) -> None:
        self.seats: dict[int, Seat] = {}
        self.teams: list[str] = []
        self._simulator, self._match = simulator, simulator.matches[0]
        self._settings = list(map(encode, parameters(self._match, synchronous)))
        self._joined = [0, 0]  # By side. A number is not given twice.
        self.socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self.socket.bind((host, port))
        except (OSError, OverflowError, TypeError) as error:
            self.socket.close()
            raise ServerError(
                f"Cannot listen on {host}:{port}: {getattr(error, 'strerror', None) or error}.\n"
                "Give another --port or --host."
            ) from None
        self.socket.setblocking(False)

    def receive(self) -> Seat | None:
        """Answer a datagram that has arrived. Returns the seat if it gave one."""
        with contextlib.suppress(OSError):
            datagram, client = self.socket.recvfrom(MAX_COMMAND_BYTES)
            try:
                return self._answer(datagram, client)
            except _RefusedError as refusal:
                self.socket.sendto(encode(ErrorReply(str(refusal))), client)
        return None

    def _answer(self, datagram: bytes, client: tuple[str, int]) -> Seat | None:
        request: Message | None = None
        with contextlib.suppress(ProtocolError):
            request = parse(datagram)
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
        raise _RefusedError(
            "illegal_teamname" if datagram.startswith(b"(init ") else "unknown_command"
        )

    def _admit(self, request: Init, client: tuple[str, int]) -> Seat:
        name = request.team
        if not TEAM_NAME.fullmatch(name):
            too_long = "_or_too_long_teamname" if len(name) > MAX_TEAM_NAME else ""
            raise _RefusedError(f"illegal_teamname{too_long}")
        if (side := [*self.teams, name].index(name)) > 1:
            raise _RefusedError("no_more_team")
        version = UNSTATED_VERSION if request.version is None else request.version
        has_goalie = self._match["players"]["goalie"].reshape(2, -1)[side].any()
        is_full = self._joined[side] == MAX_PLAYERS or (request.goalie and has_goalie)
        if is_full or not 1 <= version < LATEST_VERSION + 1:
            raise _RefusedError(_NO_PLACE)

        seat = self._seat(side * MAX_PLAYERS + self._joined[side], client)
        self.teams[side : side + 1] = [name]
        self._joined[side] += 1
        self._simulator.join(side, self._joined[side], name, Habits(version), request.goalie)
        seat.send(encode(Joined(*self._shirt(seat), self._play_mode())))
        for setting in self._settings if version >= _OWN_PORT_VERSION else ():
            seat.send(setting)
        if seat.player["synch_see"]:
            seat.send(encode(Ok("synch_see")))
        return seat

    def _readmit(self, request: Reconnect, client: tuple[str, int]) -> Seat:
        if self._match["mode"] == Mode.PLAY_ON:
            raise _RefusedError("cannot_reconnect_while_playon")
        side = self.teams.index(request.team) if request.team in self.teams else None
        if side is None or not 1 <= request.number <= self._joined[side]:
            raise _RefusedError("no_such_team_or_player")
        index = side * MAX_PLAYERS + request.number - 1
        if index in self.seats:
            raise _RefusedError("player_is_still_connected")
        seat = self._seat(index, client)
        seat.player["present"] = True
        seat.send(encode(Rejoined(SIDES[side], self._play_mode())))
        return seat

    def _seat(self, index: int, client: tuple[str, int]) -> Seat:
        self.seats[index] = Seat(self._simulator, index, self.socket.getsockname()[0], client)
        return self.seats[index]

    def _shirt(self, seat: Seat) -> tuple[Side, int]:
        return SIDES[seat.player["side"]], int(seat.player["number"])

    def _play_mode(self) -> str:
        return spell_call(self._match["mode"], self._match["mode_side"])
