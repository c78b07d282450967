"""Where a server is, and listening as one."""

import contextlib
import socket
from typing import NamedTuple, Self, TypeAlias
from urllib.parse import urlsplit

from robocup_bridge.errors import ServerError

DEFAULT_PORT = 6000

Port: TypeAlias = tuple[str, int]
"""One end of a conversation, as a socket names it."""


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


def listen(host: str, port: int, peer: Port | None = None) -> socket.socket:
    """A UDP socket that does not block. With a `peer`, it hears nobody else."""
    listener = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        listener.bind((host, port))
        if peer:
            listener.connect(peer)
    except (OSError, OverflowError, TypeError) as error:
        listener.close()
        raise ServerError(
            f"Cannot listen on {host}:{port}: {getattr(error, 'strerror', None) or error}.\n"
            "Give another --port or --host."
        ) from None
    listener.setblocking(False)
    return listener
