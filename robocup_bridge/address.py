"""Where a server is, and listening as one."""

import contextlib
import ipaddress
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
            parts = urlsplit(f"//{text.strip()}")
            is_plain = parts.netloc == text.strip() and not set("@[ ") & set(parts.netloc)
            if is_plain and parts.netloc.isprintable() and parts.port != 0:
                return cls(parts.hostname or "127.0.0.1", parts.port or DEFAULT_PORT)
        raise ServerError(f"{text!r} is not a server's address. Give HOST or HOST:PORT, for IPv4.")

    def resolved(self) -> Self:
        """With its host as a number. 0.0.0.0, where a server may say that it listens, is here."""
        try:
            host = socket.gethostbyname(self.host)
        except (OSError, ValueError) as error:
            raise ServerError(f"Cannot reach {self}: {error}. Check the address.") from None
        return self._replace(host="127.0.0.1" if host == "0.0.0.0" else host)

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def is_from_host(server: Port, sender: Port) -> bool:
    """Whether a datagram is from a server's machine, whatever its port.

    A socket that is bound to no one address reaches every loopback address from 127.0.0.1.
    """
    return sender[0] == server[0] or (sender[0] == "127.0.0.1" and _is_loopback(server))


def socket_for(server: Port) -> socket.socket:
    """A client's socket. If the server is on loopback, no other machine can reach it."""
    return listen("127.0.0.1" if _is_loopback(server) else "0.0.0.0", 0)


def _is_loopback(port: Port) -> bool:
    return ipaddress.IPv4Address(port[0]).is_loopback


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
