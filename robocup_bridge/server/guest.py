"""One client's own port on the server, where no stranger is heard."""

import abc

from robocup_bridge.address import Port, is_from_host, listen
from robocup_bridge.protocol.commands import MAX_COMMAND_BYTES


class Guest(abc.ABC):
    """
    Attributes:
        has_left: Whether it said goodbye, or its port was found closed.
    """

    def __init__(self, host: str, client: Port) -> None:
        self.client, self.has_left = client, False
        self.socket = listen(host, 0, client)

    @property
    def is_local(self) -> bool:
        """Whether it is on the server's machine."""
        return is_from_host(self.socket.getsockname(), self.client)

    def send(self, datagram: bytes) -> None:
        try:
            self.socket.send(datagram)
        except OSError as error:  # A full buffer only loses the datagram.
            self.has_left |= isinstance(error, ConnectionError)

    def receive(self) -> None:
        """Obey a datagram that has arrived."""
        try:
            self.obey(self.socket.recv(MAX_COMMAND_BYTES))
        except OSError as error:
            self.has_left |= isinstance(error, ConnectionError)

    @abc.abstractmethod
    def obey(self, datagram: bytes) -> None: ...
