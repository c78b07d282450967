"""The proxy's well-known ports, each of which stands in for one of the server's."""

import contextlib
import socket
from collections.abc import Sequence
from typing import NamedTuple

from robocup_bridge.address import Address, Port, listen
from robocup_bridge.errors import ServerError

ROLES = ("player", "trainer", "coach")  # In the order of their ports. Monitors use the players'.

_ATTEMPTS = 20  # To find free ports in a row.


class Door(NamedTuple):
    role: str
    socket: socket.socket
    server: Port


def open_doors(here: Address, server: Address, coach_ports: Sequence[int] | None) -> list[Door]:
    """A door for each role, on ports in a row. Port 0 takes free ones."""
    host = server.resolved().host
    ports = [server.port, *(coach_ports or (server.port + 1, server.port + 2))]
    if len(ports) != len(ROLES) or not all(0 < port < 2**16 for port in ports):
        raise ServerError(f"A server has three ports, each from 1 to 65535, not {ports}.")
    taken = set(ports) if _is_this_machine(host) else set()
    for _ in range(0 if here.port else _ATTEMPTS):
        with contextlib.suppress(ServerError):
            sockets = _listen_in_a_row(here, taken)
            break
    else:
        sockets = _listen_in_a_row(here, taken)
    return list(map(Door, ROLES, sockets, ((host, port) for port in ports)))


def _listen_in_a_row(here: Address, taken: set[int]) -> list[socket.socket]:
    with contextlib.ExitStack() as stack:
        sockets, port = [], here.port
        for _ in ROLES:
            if port not in taken:
                sockets.append(stack.enter_context(listen(here.host, port)))
                port = sockets[-1].getsockname()[1]
            if port in taken:
                raise ServerError(
                    f"Port {port} is the server's, so the proxy would talk to itself.\n"
                    "Give another --port. The two after it are used too, for trainer and coaches."
                )
            port += 1
        stack.pop_all()
    return sockets


def _is_this_machine(host: str) -> bool:
    with contextlib.suppress(ServerError), listen(host, 0):
        return True
    return False
