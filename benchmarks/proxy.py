"""What the recording proxy adds to a datagram's journey.

This process plays a server and its players, ten cycles a second, with the real messages of a
helios-base player. Each cycle the server sends all of its datagrams at once, and the players all
answer at once, which is harsher than a real match. A journey runs from the call that sends to the
kernel's time of arrival.
"""

import contextlib
import json
import socket
import struct
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.parts import Peers, Row
from benchmarks.processes import listening
from benchmarks.tables import duration
from robocup_bridge.recording import read_recording

SAMPLE = Path(__file__).parents[1] / "tests" / "data" / "helios"
SO_TIMESTAMPNS, TIMESPEC = 35, struct.Struct("ll")
CYCLES, HALF_CYCLE_S = 200, 0.05

Pairs = list[tuple[socket.socket, socket.socket]]


def open_port(stack: contextlib.ExitStack) -> socket.socket:
    port = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
    port.bind(("127.0.0.1", 0))
    port.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
    port.settimeout(5)
    return port


def seat(stack: contextlib.ExitStack, door: socket.socket, port: int, players: int) -> Pairs:
    """Each player's seat on the server, and its own socket."""
    pairs = [(open_port(stack), open_port(stack)) for _ in range(players)]
    for number, (its_seat, player) in enumerate(pairs, 1):
        player.sendto(b"(init Team (version 18))\0", ("127.0.0.1", port))
        its_seat.connect(door.recvfrom(8192)[1])
        its_seat.send(b"(init l %d before_kick_off)\0" % number)
        player.connect(player.recvfrom(8192)[1])
    return pairs


def journeys(pairs: Pairs, cycles: int) -> Iterator[float]:
    """The seconds of each datagram. One that is lost or changed raises an error."""
    recorded = [each.data for each in read_recording(SAMPLE / "match1-left6.jsonl.gz")]
    bodies, views, commands = (
        [data for data in recorded if data.startswith(head)]
        for head in (b"(sense_body", b"(see", (b"(dash", b"(turn"))
    )
    answering = [pair[::-1] for pair in pairs]
    for cycle in range(cycles):
        for routes, kinds in (pairs, [bodies, views]), (answering, [commands]):
            sent = []
            for kind in kinds:
                data = kind[cycle % len(kind)]
                for sender, receiver in routes:
                    sent.append((receiver, data, time.time_ns()))
                    sender.send(data)
            time.sleep(HALF_CYCLE_S)
            for receiver, data, sent_ns in sent:
                arrived, [(_, _, stamp)], _, _ = receiver.recvmsg(8192, 64)
                assert arrived == data
                seconds, nanoseconds = TIMESPEC.unpack(stamp)
                yield (seconds * 10**9 + nanoseconds - sent_ns) / 1e9


def travel(players: int, is_proxied: bool) -> Row:
    with contextlib.ExitStack() as stack:
        door = open_port(stack)
        port, recorded = door.getsockname()[1], ""
        if is_proxied:
            command = f"soccer record --json --port 0 --server :{port} --out recordings"
            proxy, port = stack.enter_context(listening(command))
        times = list(journeys(seat(stack, door, port, players), CYCLES))
        if is_proxied:
            proxy.terminate()
            recorded = f"{json.load(proxy.stdout)['datagrams'] - 2 * players:,}"
    figures = map(duration, np.percentile(times, [50, 99, 100]))
    return {
        "Players": str(players),
        "Way": "Through `soccer record`" if is_proxied else "Direct",
        **dict(zip(("Median", "99th percentile", "Most"), figures, strict=True)),
        "Arrived": f"All {len(times):,}",
        "Recorded": recorded,
    }


def rows(peers: Peers) -> Iterator[Row]:
    yield travel(22, is_proxied=False)
    yield travel(2, is_proxied=True)
    yield travel(22, is_proxied=True)
