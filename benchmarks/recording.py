"""What the recording proxy adds to a datagram's journey, and how fast recordings and logs are read.

python benchmarks/recording.py [RECORDING...]

For the first table this process plays a server and 22 players, ten cycles a second, with the real
messages of a helios-base player. Each cycle the server sends all 44 of its datagrams at once, and
the players all answer at once, which is harsher than a real match. A journey runs from the call
that sends to the kernel's time of arrival, so it needs Linux.

The second table reads each RECORDING (a file, a folder, or a pair of logs) into decisions, as
`soccer train` does for each of its presets.
"""

import argparse
import contextlib
import json
import re
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from playsense.cli.command import table
from robocup_bridge.observation import RECOLLECTED
from robocup_bridge.pictures.views import VIEW_NAMES
from robocup_bridge.recording import read_recording
from robocup_bridge.sources import find_sources
from robocup_bridge.sources.decisions import read_decisions

SAMPLE = Path(__file__).parents[1] / "tests" / "data" / "helios"
SO_TIMESTAMPNS, TIMESPEC = 35, struct.Struct("ll")
HALF_CYCLE_S = 0.05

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
    """The milliseconds of each datagram. One that is lost or changed raises an error."""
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
                yield (seconds * 10**9 + nanoseconds - sent_ns) / 1e6


def travel(players: int, cycles: int, is_proxied: bool) -> tuple[str, ...]:
    with contextlib.ExitStack() as stack:
        door = open_port(stack)
        port = door.getsockname()[1]
        if is_proxied:
            command = [
                sys.executable,
                "-m",
                "playsense",
                "soccer",
                "record",
                "--json",
                "--port",
                "0",
            ]
            command += [
                "--server",
                f":{port}",
                "--out",
                stack.enter_context(tempfile.TemporaryDirectory()),
            ]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            proxy = stack.enter_context(subprocess.Popen(command, **pipes))
            stack.callback(proxy.terminate)
            port = int(re.search(rb":(\d+)", proxy.stderr.readline())[1])
        times = list(journeys(seat(stack, door, port, players), cycles))
        recorded = ""
        if is_proxied:
            proxy.terminate()
            recorded = f"{json.load(proxy.stdout)['datagrams'] - 2 * players:,}"
    figures = (f"{ms:.3f}" for ms in np.percentile(times, [50, 99, 100]))
    return (
        f"{players}, {'proxy' if is_proxied else 'direct'}",
        *figures,
        f"{len(times):,}",
        recorded,
    )


def reading(path: Path) -> tuple[str, ...]:
    seconds = []
    for inputs in (VIEW_NAMES, RECOLLECTED):
        start = time.perf_counter()
        decisions = sum(1 for file in find_sources([path]) for _ in read_decisions(file, inputs))
        seconds.append(f"{time.perf_counter() - start:.2f}")
    return path.name, f"{decisions:,}", *seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="*", type=Path, default=[SAMPLE / "match.rcg.gz"])
    parser.add_argument("--cycles", type=int, default=300)
    options = parser.parse_args()

    rows = [travel(22, options.cycles, is_proxied) for is_proxied in (False, True)]
    print(table([("players", "median ms", "99th", "most", "arrived", "recorded"), *rows]), "\n")
    reading(SAMPLE)  # This loads the kernels.
    print(
        table(
            [("source", "decisions", "reactive s", "league s"), *map(reading, options.recordings)]
        )
    )


if __name__ == "__main__":
    main()
