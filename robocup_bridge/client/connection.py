"""One player's UDP socket."""

import contextlib
import logging
import time
from collections.abc import Iterator

from robocup_bridge.address import Address, Port, is_from_host, socket_for
from robocup_bridge.complaints import Complaints
from robocup_bridge.errors import ProtocolError, ServerError
from robocup_bridge.protocol import Message, encode, parse
from robocup_bridge.protocol.body import SenseBody
from robocup_bridge.protocol.codec import MAX_DATAGRAM_BYTES
from robocup_bridge.protocol.commands import Bye, Init
from robocup_bridge.protocol.replies import ErrorReply, Joined

_ATTEMPTS = 6  # To join, within the patience.
_MOST_AT_ONCE = 256  # So that a flood on one socket cannot starve the others.
_SIGNS_OF_A_SEAT = (b"(init ", b"(sense_body ")
_REFUSALS = {
    "no_more_team": "Two other teams are on it. Use the name of one, or another server.",
    "no_more_player_or_goalie_or_illegal_client_version": (
        "The team is full, or has its goalie, or the server lacks the policy's protocol version."
    ),
}
_logger = logging.getLogger(__name__)


class Connection:
    """Joins a team when made, and says `bye` when closed.

    Args:
        others_tell: If the answer is lost but other messages come, keep the seat: a teammate's
            answer will tell which it is.

    Attributes:
        joined: The side and shirt number that the server gave, or None if its answer was lost.
    """

    def __init__(
        self, server: Address, greeting: Init, patience_s: float, others_tell: bool = False
    ) -> None:
        self._door, self._complaints = server.resolved(), Complaints(_logger)
        self._bystander: str | None = None  # The host of an answer that was not heeded.
        with contextlib.ExitStack() as stack:
            self._socket = stack.enter_context(socket_for(self._door))
            # Each player is answered from a port of its own, and must use it from then on.
            self.joined, self._seat = self._join(server, greeting, patience_s, others_tell)
            self._socket.setblocking(False)
            stack.pop_all()

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, message: Message) -> None:
        self._send(message, self._seat)

    def receive(self) -> Iterator[Message]:
        """The messages that have arrived from the player's own seat."""
        for _ in range(_MOST_AT_ONCE):
            try:
                datagram, sender = self._socket.recvfrom(MAX_DATAGRAM_BYTES)
                if sender == self._seat:
                    yield parse(datagram)
                elif sender[0] == self._seat[0] and datagram.startswith(_SIGNS_OF_A_SEAT):
                    self._send(Bye(), sender)  # A repeated `init` has seated the player twice.
            except ProtocolError as error:
                self._complaints.warn("%s", error)
            except (BlockingIOError, ConnectionError):  # Windows reports a closed port so.
                return

    def close(self) -> None:
        with self._socket:
            self.send(Bye())

    def _send(self, message: Message, port: Port) -> None:
        with contextlib.suppress(OSError):  # It is one more lost datagram.
            self._socket.sendto(encode(message), port)

    def _join(
        self, server: Address, greeting: Init, patience_s: float, others_tell: bool
    ) -> tuple[Joined | None, Port]:
        datagram = encode(greeting)
        deadline = time.monotonic() + patience_s
        while (left_s := deadline - time.monotonic()) > 0:
            try:
                self._socket.sendto(datagram, self._door)
            except OSError as error:
                raise ServerError(f"Cannot reach {server}: {error}. Check the address.") from None
            unannounced = None
            for message, sender in self._arrivals(min(left_s, patience_s / _ATTEMPTS)):
                match message:
                    case Joined():
                        return message, sender
                    case ErrorReply(reason) if sender[1] == self._door.port:
                        raise ServerError(
                            f"The server at {server} refused a player of {greeting.team}: "
                            f"{reason}.\n{_REFUSALS.get(reason, 'Check the name of the team.')}"
                        )
                    case SenseBody():
                        unannounced = sender
            if unannounced and others_tell:
                return None, unannounced
            if unannounced:
                self._send(Bye(), unannounced)
        remedy = "Start rcssserver, or run the built-in one: playsense soccer serve"
        if self._bystander:
            remedy = f"{self._bystander} did. If that is the server too, give that address."
        raise ServerError(
            f"No soccer server answered at {server} within {patience_s:g} s.\n{remedy}"
        )

    def _arrivals(self, seconds: float) -> Iterator[tuple[Message, Port]]:
        deadline = time.monotonic() + seconds
        while (left_s := deadline - time.monotonic()) > 0:
            self._socket.settimeout(left_s)
            with contextlib.suppress(TimeoutError, ConnectionError, ProtocolError):
                datagram, sender = self._socket.recvfrom(MAX_DATAGRAM_BYTES)
                if is_from_host(self._door, sender):
                    yield parse(datagram), sender
                elif datagram.startswith(_SIGNS_OF_A_SEAT):
                    self._bystander = sender[0]
