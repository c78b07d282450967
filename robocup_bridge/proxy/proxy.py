"""The loop that passes datagrams on, and the list of clients."""

import contextlib
import gc
import logging
import os
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from selectors import EVENT_READ, DefaultSelector
from typing import Self

from robocup_bridge.address import Address, Port
from robocup_bridge.complaints import Complaints
from robocup_bridge.protocol.codec import MAX_DATAGRAM_BYTES
from robocup_bridge.proxy.doors import Door, open_doors
from robocup_bridge.proxy.link import Link
from robocup_bridge.proxy.tape import Tape

MAX_CLIENTS = 100  # At once. A match has 25, and each takes two sockets.

_TICK_S = 0.1
_PATIENCE_S = 3.0  # For the server, which answers at once, and tells a player of every cycle.
_logger = logging.getLogger(__name__)


class Proxy:
    """Listens as soon as it is made. `run` then passes datagrams on. Use it in a `with` block.

    Args:
        folder: For the recordings. Nothing in it is replaced.
        server: HOST or HOST:PORT.
        host: The interface to listen on. The protocol has no passwords.
        port: For players and monitors. The trainer's and the coaches' follow it. 0 takes free ones.
        coach_ports: The server's, for the trainer and the coaches, unless they follow its port.

    Attributes:
        address: Where it listens for players.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        server: str = "127.0.0.1",
        host: str = "127.0.0.1",
        port: int = 6100,
        coach_ports: Sequence[int] | None = None,
    ) -> None:
        self.server = Address.parse(server)
        self._links: dict[tuple[str, Port], Link] = {}
        self._complaints = Complaints(_logger)
        with contextlib.ExitStack() as stack:
            self._selector = stack.enter_context(DefaultSelector())
            doors = open_doors(Address(host, port), self.server, coach_ports)
            for door in doors:
                stack.enter_context(door.socket)
                self._selector.register(door.socket, EVENT_READ, partial(self._let_in, door))
            self.address = Address(*doors[0].socket.getsockname())
            self._tape = stack.enter_context(contextlib.closing(Tape(Path(folder))))
            self._resources = stack.pop_all()

    @property
    def recorded(self) -> dict[Path, int]:
        """How many datagrams each file holds so far."""
        return {track.path: track.written for track in list(self._tape.tracks.values())}

    def run(self, is_over: Callable[[], bool] = lambda: False) -> None:
        """Go on, from match to match, until `is_over` or an interruption."""
        gc.freeze()  # To go through all that is imported, a collection would take 15 ms.
        try:
            while not is_over():
                ready = self._selector.select(_TICK_S)
                for key, _ in ready:
                    key.data()
                if not ready:
                    self._warn_of_silence()
        finally:
            gc.unfreeze()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._resources:
            for link in self._links.values():
                link.close()

    def _let_in(self, door: Door) -> None:
        with contextlib.suppress(OSError):
            data, client = door.socket.recvfrom(MAX_DATAGRAM_BYTES)
            link = self._links.get((door.role, client))
            if not link or link.is_closed:
                if not self._make_room():
                    return
                link = self._links[door.role, client] = Link(
                    client, door, self._selector, self._tape
                )
            link.knock(data)

    def _make_room(self) -> bool:
        """Neither earlier matches nor strangers may push out a client that plays or is joining.

        A server may seat any number of monitors, so the latest of those gives way too.
        """
        links = sorted(self._links.values(), key=lambda link: link.seated_s)
        holders = {link.place: link for link in links}
        for link in links:
            if link.place and link is not holders[link.place]:
                link.close()
        if sum(not link.is_closed for link in links) >= MAX_CLIENTS:
            monitors = (link for link in reversed(links) if link.is_watching and not link.is_closed)
            if spare := next(filter(_is_spare, links), None) or next(monitors, None):
                spare.close()
            else:
                self._complaints.warn(
                    "A client was turned away: %d are connected already.", MAX_CLIENTS
                )
        self._links = {key: link for key, link in self._links.items() if not link.is_closed}
        return len(self._links) < MAX_CLIENTS

    def _warn_of_silence(self) -> None:
        if any(link.is_waiting and _is_silent(link) for link in self._links.values()):
            self._complaints.warn(
                "No answer from %s. Start the server, or give another --server.", self.server
            )


def _is_silent(link: Link) -> bool:
    return time.monotonic() - link.active_s > _PATIENCE_S


def _is_spare(link: Link) -> bool:
    if link.is_closed or link.place:
        return False
    return _is_silent(link) or not (link.seat or link.is_waiting)
