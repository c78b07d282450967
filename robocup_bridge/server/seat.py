"""A player's port on the server, and what becomes of the commands that arrive there."""

from functools import lru_cache
from typing import Any, get_args

from robocup_bridge.actions import as_action
from robocup_bridge.address import Port
from robocup_bridge.game.play_modes import allows_moves
from robocup_bridge.percept import MAX_PLAYERS
from robocup_bridge.protocol import Message, commands
from robocup_bridge.protocol.codec import encode, parse_request
from robocup_bridge.protocol.replies import ErrorReply, Ok, Score, Unknown, WarningReply
from robocup_bridge.server.guest import Guest
from robocup_bridge.simulator import Simulator, state
from robocup_bridge.simulator.rules import GOALIE_MAX_MOVES

_ILLEGAL = ErrorReply("illegal_command_form")
_UNTYPED_COMMANDS = ("ear", "long_kick")  # The real server has these too.
_PLAIN_DEEDS = frozenset(get_args(commands.BodyCommand)) - {commands.Move}


class Seat(Guest):
    """
    Attributes:
        has_spoken: Whether anything has come from it since it joined.
        is_done: Whether it has said `done` in this cycle.
        missed_cycles: How many in a row it has let pass without that.
        latest_body: What to answer if it asks for `sense_body`.
    """

    def __init__(self, simulator: Simulator, index: int, host: str, client: Port):
        super().__init__(host, client)
        self.index, self.has_spoken, self.is_done = index, False, False
        self.missed_cycles = 0
        self.latest_body = b""
        self._simulator = simulator
        self._side, self._number = index // MAX_PLAYERS, index % MAX_PLAYERS + 1
        self._match = simulator.matches[0]
        self.player = self._match["players"][index]
        self._actions, self._counts = simulator.actions[self._side, 0], self.player["counts"]
        self._deed: Any = None
        self._neck_turn: commands.TurnNeck | None = None

    def obey(self, datagram: bytes) -> None:
        self.has_spoken = True
        if not datagram.endswith(b"\0"):
            self.send(encode(WarningReply("message_not_null_terminated")))
        for command in _commands_in(datagram.partition(b"\0")[0]):
            if type(command) is commands.Done:
                self.is_done = True
            elif type(command) in _PLAIN_DEEDS:
                self._deed = self._deed or command
            elif reply := self._obey(command):
                self.send(encode(reply))
                if reply is _ILLEGAL:
                    break

    def end_cycle(self) -> None:
        """Hand this cycle's commands to the simulator."""
        if self._deed or self._neck_turn:
            self._actions[self._number - 1] = as_action(self._deed, self._neck_turn)
        if self._neck_turn:
            self._counts[state.NECK_TURNS] += 1
        self._deed = self._neck_turn = None

    def _obey(self, command: Message | None) -> Message | None:
        """Of several body commands or neck turns in a cycle, the first counts."""
        match command:
            case commands.Move() if self._holds_ball():
                if self._match["holder_moves"] >= GOALIE_MAX_MOVES:
                    return ErrorReply("too_many_moves")
                self._deed = self._deed or command
            case commands.Move() if not allows_moves(self._match["mode"]):
                pass  # It fails silently, and leaves the cycle to another command.
            case commands.Move():
                self._deed = self._deed or command
            case commands.TurnNeck():
                self._neck_turn = self._neck_turn or command
            case commands.ChangeView(width, quality):
                self._simulator.change_view(self._side, self._number, width, quality or "high")
                self._counts[state.VIEW_CHANGES] += 1
            case commands.SynchSee():
                self.player["synch_see"], self.player["low_quality"] = True, False
                return Ok("synch_see")
            case commands.AskScore():
                goals = self._match["goals"].tolist()
                return Score(int(self._match["time"]), goals[self._side], goals[1 - self._side])
            case commands.AskBody():
                if self.latest_body:
                    self.send(self.latest_body)
            case commands.Bye():
                self.has_left = True
            case _:
                return _refusal(command)
        return None

    def _holds_ball(self) -> bool:
        return bool(self._match["holder"] == self.index)


@lru_cache(maxsize=1024)
def _commands_in(text: bytes) -> tuple[Message | None, ...]:
    message = parse_request(text)
    return message.commands if isinstance(message, commands.Batch) else (message,)


def _refusal(command: Message | None) -> ErrorReply:
    """A command of the real server's is unsupported. Anything else is illegal, as it is there."""
    match command:
        case commands.Init() | commands.Reconnect():
            return _ILLEGAL
        case commands.DashLegs():
            return ErrorReply("unsupported_command_two_legged_dash")
        case commands.Command():
            return ErrorReply(f"unsupported_command_{command.head}")
        case Unknown(text) if (head := text.strip("()").split()[0]) in _UNTYPED_COMMANDS:
            return ErrorReply(f"unsupported_command_{head}")
    return _ILLEGAL
