"""One client's way through the proxy.

A server gives each client a seat: a port of its own, from which it answers `init`. The link does
the same, so that the client sees the proxy's door and seat where it would see the server's.
"""

import contextlib
import re
import socket
import time
from functools import partial
from selectors import EVENT_READ, BaseSelector

from robocup_bridge.address import Port, is_from_host, listen, socket_for
from robocup_bridge.protocol.codec import MAX_DATAGRAM_BYTES
from robocup_bridge.proxy.doors import Door
from robocup_bridge.proxy.tape import Tape
from robocup_bridge.proxy.track import Track
from robocup_bridge.recording.datagrams import Direction

_REQUEST = re.compile(rb"\s*\(\s*(?:init|reconnect|dispinit)")


class Link:
    """
    Attributes:
        seat: The server's port for this client, once it has given one.
        place: Such as "left7" or "trainer", which the server gives to one client at a time.
        seated_s: When it got its seat, or else when it came, by `time.monotonic`.
        active_s: When a datagram last passed.
        is_closed: Whether the client has gone. The server then finds a closed port, as it would
            with no proxy.
    """

    def __init__(self, client: Port, door: Door, selector: BaseSelector, tape: Tape):
        self.seat: Port | None = None
        self.place: str | None = None
        self.seated_s = self.active_s = time.monotonic()
        self.is_closed = False
        self._client, self._door, self._selector, self._tape = client, door, selector, tape
        self._request = b""  # For a seat, while it is unanswered.
        self._track: Track | None = None
        self._front: socket.socket | None = None
        self._back = socket_for(door.server)
        selector.register(self._back, EVENT_READ, self._from_server)

    @property
    def is_waiting(self) -> bool:
        """Whether it has asked for a seat, and has had no answer."""
        return bool(self._request)

    @property
    def is_watching(self) -> bool:
        """Whether it is a monitor that the server has seated."""
        return bool(self.seat and not self._track)

    def knock(self, data: bytes) -> None:
        """Pass on what came to the door. Clients of old protocols send everything there."""
        if _REQUEST.match(data):
            self._request = data
        self._note("send", data)
        with contextlib.suppress(OSError):
            self._back.sendto(data, self._door.server)

    def close(self) -> None:
        if not self.is_closed:
            self.is_closed = True
            self._drop(self._front)
            self._drop(self._back)

    def _from_client(self, front: socket.socket, seat: Port) -> None:
        try:
            data = front.recv(MAX_DATAGRAM_BYTES)
            self._note("send", data)
            self._back.sendto(data, seat)
        except OSError as error:
            self._suffer(error)

    def _from_server(self) -> None:
        try:
            data, sender = self._back.recvfrom(MAX_DATAGRAM_BYTES)
            if sender != self.seat and not is_from_host(self._door.server, sender):
                return
            if sender != self.seat and sender[1] == self._door.server[1]:
                self._request = b""
                self._note("recv", data)
                self._door.socket.sendto(data, self._client)
                return
            if sender != self.seat and self._request:
                self._take_seat(sender, data)
            if sender == self.seat and self._front:
                self._request = b""
                self._note("recv", data)
                self._front.send(data)
        except OSError as error:
            self._suffer(error)

    def _take_seat(self, seat: Port, answer: bytes) -> None:
        front = listen(self._door.socket.getsockname()[0], 0, self._client)
        self._drop(self._front)
        self._selector.register(front, EVENT_READ, partial(self._from_client, front, seat))
        self._front, self.seat, self.seated_s = front, seat, time.monotonic()
        self._track = self._tape.track(self._door.role, self._request, answer, self.active_s)
        self.place = self._track.who if self._track and self._track.who != "player" else None

    def _note(self, direction: Direction, data: bytes) -> None:
        """This comes before the sending, so that an interruption loses nothing that passed."""
        self.active_s = time.monotonic()
        if self._track:
            self._tape.add(self._track, direction, data, self.active_s)

    def _suffer(self, error: OSError) -> None:
        if isinstance(error, ConnectionError):  # Any other only loses a datagram.
            self.close()

    def _drop(self, port: socket.socket | None) -> None:
        if port:
            self._selector.unregister(port)
            port.close()
