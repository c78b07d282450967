"""One match over UDP: waiting for the teams, keeping time, and sending each cycle's messages."""

import contextlib
import selectors
import threading
import time
from collections.abc import Callable, Iterable
from typing import Self

from robocup_bridge.address import DEFAULT_PORT, Address
from robocup_bridge.game.play_modes import Mode
from robocup_bridge.habits import CYCLE_MS
from robocup_bridge.protocol import encode
from robocup_bridge.protocol.replies import Think
from robocup_bridge.server.door import Door
from robocup_bridge.server.guest import Guest
from robocup_bridge.server.kick_off import KickOff
from robocup_bridge.server.reports import Report, report_cycle
from robocup_bridge.server.seat import Seat
from robocup_bridge.simulator import Rules, Simulator

_RULES = Rules(kick_off_wait=50)
_CYCLE_S = CYCLE_MS / 1000
_THINK, _THINK_MS = encode(Think()), 60.0  # When in the cycle it is sent.
_DONE_WAIT_S, _MOST_MISSED = 1.25, 20  # As on rcssserver.
_GLANCE_S = 0.01
_CYCLES_AFTER_THE_END = 10  # In which a client that lost the final whistle can tell by the clock.


class Server:
    """Listens as soon as it is made. `run` then plays one match. Use it in a `with` block.

    The kick-off comes `rules.kick_off_wait` cycles after the latest player has joined, once there
    are two teams, or when a monitor asks for it.

    Args:
        host: The interface to listen on. The protocol has no passwords.
        port: 0 takes a free one.
        seed: Fixes the player types, and all chance from the latest joining on.
        synchronous: Go on as soon as every player says `done`, and not every 100 ms.

    Attributes:
        address: Where it listens.
        simulator: Holds the match.
    """

    def __init__(
        self,
        host: str = "127.0.0.1",
        port: int = DEFAULT_PORT,
        *,
        synchronous: bool = False,
        seed: int = 0,
        rules: Rules = _RULES,
    ) -> None:
        self.simulator = Simulator(seed=seed, rules=rules)
        self._match, self._synchronous = self.simulator.matches[0], synchronous
        self._door = Door(self.simulator, host, port, synchronous)
        self._kick_off = KickOff(self._match, self._door)
        self.address = Address(*self._door.socket.getsockname())
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._door.socket, selectors.EVENT_READ)
        with contextlib.ExitStack() as stack:
            stack.push(self)
            self._load_kernels()
            stack.pop_all()

    @property
    def teams(self) -> list[str]:
        return self._door.teams

    def run(self, on_step: Callable[[Simulator], None] | None = None) -> None:
        """Play until the final whistle, or until every player has left after the kick-off."""
        seats, monitors, start = self._door.seats, self._door.monitors, time.monotonic()
        cycles_left, has_begun = _CYCLES_AFTER_THE_END, False
        while cycles_left and (seats or not has_begun):
            if not has_begun:
                self._kick_off.hold_for_a_team()
            for seat in seats.values():
                seat.end_cycle()
            self.simulator.step()
            for monitor in monitors:
                monitor.intervene()
            for monitor in monitors:
                monitor.show()
            has_begun = has_begun or self._door.has_begun
            cycles_left -= int(self._match["mode"] == Mode.TIME_OVER)
            if on_step:
                on_step(self.simulator)
            reports = report_cycle(self.simulator)
            if self._synchronous:
                self._converse(reports)
            else:
                self._broadcast(reports, start)
            if not (self._synchronous and has_begun):
                start = max(start + _CYCLE_S, time.monotonic())  # Lost time is not made up.
                self._listen_until(start)
            for guest in self._guests():
                if guest.has_left:
                    self._see_off(guest)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for guest in self._guests():
            guest.socket.close()
        self._door.socket.close()
        self._selector.close()

    def _load_kernels(self) -> None:
        """The first use compiles them. Meanwhile clients are seated, so that none gives up."""
        is_loaded = threading.Event()

        def attend() -> None:
            while not is_loaded.is_set():
                self._listen(time.monotonic() + _GLANCE_S)

        usher = threading.Thread(target=attend)
        usher.start()
        try:
            self._rehearse()
        finally:
            is_loaded.set()
            usher.join()

    def _rehearse(self) -> None:
        rehearsal = Simulator()
        rehearsal.step()
        report_cycle(rehearsal)

    def _guests(self) -> list[Guest]:
        return [*self._door.seats.values(), *self._door.monitors]

    def _broadcast(self, reports: list[Report], start: float) -> None:
        for report in reports:
            if report.ms:
                self._listen_until(start + report.ms / 1000)
            self._send([report])

    def _converse(self, reports: list[Report]) -> None:
        self._send(report for report in reports if report[0] <= _THINK_MS)
        seats = list(self._door.seats.values())
        for seat in seats:
            seat.is_done = False
            seat.send(_THINK)
        deadline = time.monotonic() + _DONE_WAIT_S
        for seat in seats:
            if seat.missed_cycles and not seat.has_spoken and self._door.has_begun:
                continue  # A stray `init` holds the match up only once.
            while not (seat.is_done or seat.has_left) and self._listen(deadline):
                pass
            seat.missed_cycles = 0 if seat.is_done else seat.missed_cycles + 1
            seat.has_left |= seat.missed_cycles > _MOST_MISSED
        self._listen(0.0)  # In case nobody was waited for.
        self._send(report for report in reports if report[0] > _THINK_MS)

    def _send(self, reports: Iterable[Report]) -> None:
        for _, player, datagram in reports:
            if seat := self._door.seats.get(player):
                seat.send(datagram)
                if datagram.startswith(b"(sense_body"):
                    seat.latest_body = datagram

    def _listen_until(self, deadline: float) -> None:
        while self._listen(deadline):
            pass

    def _listen(self, deadline: float) -> bool:
        """Deal with the next datagrams to arrive. False once the time is up."""
        left_s = deadline - time.monotonic()
        for key, _ in self._selector.select(max(left_s, 0.0)):
            if key.data:
                key.data.receive()
                if key.data.has_left:
                    self._see_off(key.data)
            elif guest := self._door.receive():
                self._selector.register(guest.socket, selectors.EVENT_READ, guest)
                if isinstance(guest, Seat):
                    self._kick_off.count_afresh()
        return left_s > 0

    def _see_off(self, guest: Guest) -> None:
        self._selector.unregister(guest.socket)
        guest.socket.close()
        self._door.see_off(guest)
        if isinstance(guest, Seat):
            self._kick_off.count_afresh()
