"""One player's UDP socket."""

import contextlib
import logging
import socket
import time
from collections.abc import Iterator
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from robocup_bridge.errors import ProtocolError, ServerError
from robocup_bridge.protocol import Message, encode, parse
from robocup_bridge.protocol.codec import MAX_DATAGRAM_BYTES
from robocup_bridge.protocol.commands import Bye, Init
from robocup_bridge.protocol.replies import ErrorReply, Joined

DEFAULT_PORT = 6000

_REFUSALS = {
    "no_more_team": "Two other teams are on it. Use the name of one, or another server.",
    "no_more_player_or_goalie_or_illegal_client_version": (
        "The team is full, or the server lacks the policy's protocol version."
    ),
}
_logger = logging.getLogger(__name__)


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read HOST, HOST:PORT or :PORT.

        >>> Address.parse("localhost")
        Address(host='localhost', port=6000)
        """
        with contextlib.suppress(ValueError):
            parts = urlsplit(f"//{text}")
            if parts.netloc == text and parts.port != 0:
                return cls(parts.hostname or "127.0.0.1", parts.port or DEFAULT_PORT)
        raise ServerError(f"{text!r} is not a server's address. Give HOST or HOST:PORT.")

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


class Connection:
    """Joins a team when made, and says `bye` when closed.

    Attributes:
        joined: The side and shirt number that the server gave.
    """

    def __init__(self, server: Address, greeting: Init, patience_s: float) -> None:
        with contextlib.ExitStack() as stack:
            self._socket = stack.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
            self.joined = self._join(server, greeting, patience_s)
            self._socket.setblocking(False)
            stack.pop_all()

    def fileno(self) -> int:
        return self._socket.fileno()

    def send(self, message: Message) -> None:
        """Raises ConnectionError if the server is known to be gone."""
        self._socket.send(encode(message))

    def receive(self) -> Iterator[Message]:
        """The messages that have arrived. Raises ConnectionError if the server is gone."""
        refusal = None
        while True:
            try:
                yield parse(self._socket.recv(MAX_DATAGRAM_BYTES))
            except ProtocolError as error:
                _logger.warning("%s", error)
            except ConnectionError as error:
                refusal = error  # It jumps the queue, where the final whistle may still wait.
            except BlockingIOError:
                break
        if refusal:
            raise refusal

    def close(self) -> None:
        with self._socket, contextlib.suppress(OSError):
            self.send(Bye())

    def _join(self, server: Address, greeting: Init, patience_s: float) -> Joined:
        datagram = encode(greeting)
        try:
            self._socket.sendto(datagram, server)
        except (OSError, TypeError) as error:  # TypeError is for a name that IDNA cannot encode.
            raise ServerError(f"Cannot reach {server}: {error}. Check the address.") from None
        deadline = time.monotonic() + patience_s
        while (left_s := deadline - time.monotonic()) > 0:
            self._socket.settimeout(left_s)
            with contextlib.suppress(TimeoutError, ConnectionError, ProtocolError):
                reply, sender = self._socket.recvfrom(MAX_DATAGRAM_BYTES)
                if isinstance(answer := parse(reply), Joined | ErrorReply):
                    break
        else:
            raise ServerError(
                f"No soccer server answered at {server} within {patience_s:g} s.\n"
                "Start rcssserver, or give the address of one that is running."
            )
        if isinstance(answer, ErrorReply):
            raise ServerError(
                f"The server at {server} refused a player of {greeting.team}: {answer.reason}.\n"
                f"{_REFUSALS.get(answer.reason, 'Check the name of the team.')}"
            )
        # Each player gets a port of its own. Connecting to it shuts out strangers, and makes the
        # system tell us if the server dies.
        self._socket.connect(sender)
        return answer
