"""Cycles a second of the soccer simulator, beside rcssserver if that is on PATH, on one core.

python benchmarks/simulator.py

In the first table 22 players of protocol 19 run and turn, with a normal view. The servers are in
synchronous mode, and their clients, which share the core, do no more than answer. Build rcssserver
with -DCMAKE_BUILD_TYPE=Release, or the comparison flatters the simulator.
"""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import gymnasium
import psutil

from playsense import shipped
from playsense.cli.command import table
from robocup_bridge import Dash, Rules, Simulator, Turn, encode, play_matches
from robocup_bridge.actions import as_action
from robocup_bridge.habits import Habits
from robocup_bridge.protocol.commands import Move
from robocup_bridge.team import KICK_OFF_PLACES

_SCRATCH = tempfile.TemporaryDirectory()
os.environ["RCSS_CONF_DIR"] = _SCRATCH.name

CYCLES = 2000
ROUND = [Dash(40)] * 7 + [Turn(60)]  # What each player does, over and over.
PLACES = [Move(place.real, place.imag) for place in KICK_OFF_PLACES]
PLAYSENSE = [sys.executable, "-m", "playsense", "soccer"]


def in_process(matches: int) -> float:
    simulator = Simulator(matches)
    for side in (0, 1):
        simulator.join_team(side, "LR"[side], Habits(19))
    simulator.actions[:] = list(map(as_action, PLACES))
    for _ in range(Rules.kick_off_wait):
        simulator.step()
    rounds = [simulator.actions.copy() for _ in ROUND]
    for actions, command in zip(rounds, ROUND, strict=True):
        actions[:] = as_action(command)
    cycles, start = 10 * CYCLES // matches if matches > 4 else CYCLES, time.perf_counter()
    for cycle in range(cycles):
        simulator.actions[:] = rounds[cycle % len(ROUND)]
        simulator.step()
    return matches * cycles / (time.perf_counter() - start)


@contextlib.contextmanager
def started(command: list[str], port: int) -> Iterator[psutil.Process]:
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=_SCRATCH.name, **quiet) as server:
        try:
            with socket.socket(type=socket.SOCK_DGRAM) as probe:
                probe.settimeout(0.1)
                while server.poll() is None:
                    probe.sendto(b"(hello)\0", ("127.0.0.1", port))
                    with contextlib.suppress(TimeoutError):
                        probe.recv(8192)
                        break
            yield psutil.Process(server.pid)
        finally:
            server.kill()


def over_udp(command: list[str], port: int) -> tuple[float, float]:
    """Cycles a second by the clock, and by the processor time of the server alone."""
    with started(command, port) as server, contextlib.ExitStack() as stack:
        clients = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(22)]
        for index, client in enumerate(clients):
            client.settimeout(30)
            client.sendto(
                b"(init %s (version 19))\0" % b"LR"[index // 11 :][:1], ("127.0.0.1", port)
            )
            client.connect(client.recvfrom(8192)[1])
            client.send(encode(PLACES[index % 11]))

        def play_cycle(answer: bytes) -> bool:
            kicked_off = False
            for client in clients:
                client.send(answer)
            for client in clients:
                while not (datagram := client.recv(8192)).startswith(b"(think"):
                    kicked_off |= datagram.startswith(b"(hear")
            return kicked_off

        answers = [encode(command)[:-1] + b"(done)\0" for command in ROUND]
        while not play_cycle(b"(done)\0"):
            pass
        for _ in range(5):  # rcssserver pauses while its clock is at 0.
            play_cycle(b"(done)\0")
        start, worked = time.perf_counter(), sum(server.cpu_times()[:2])
        for cycle in range(CYCLES):
            play_cycle(answers[cycle % len(answers)])
        seconds = time.perf_counter() - start, sum(server.cpu_times()[:2]) - worked
    return CYCLES / seconds[0], CYCLES / seconds[1]


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        probes = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(count)]
        for probe in probes:
            probe.bind(("127.0.0.1", 0))
        return [probe.getsockname()[1] for probe in probes]


def rcssserver() -> tuple[float, float]:
    ports = dict(zip(("port", "coach_port", "olcoach_port"), free_ports(3), strict=True))
    options = ports | {"synch_mode": 1, "auto_mode": 1, "kick_off_wait": 5}
    options |= {"game_logging": 0, "text_logging": 0}
    command = ["rcssserver", *(f"server::{name}={value}" for name, value in options.items())]
    return over_udp(command, ports["port"])


def match(left: str, right: str, players: int, half_cycles: int = 3000) -> tuple[str, ...]:
    teams = [name if ":" in name else shipped(name) for name in (left, right)]
    play_matches(*teams, 1, rules=Rules(1, 3))
    start = time.perf_counter()
    cycles = play_matches(*teams, players, rules=Rules(half_cycles)).cycles
    seconds = time.perf_counter() - start
    whole = f"{seconds:.2f}" if half_cycles == Rules.half_cycles else ""
    return f"{left} v {right}", str(players), f"{cycles / seconds:,.0f}", whole


def whole_command() -> float:
    start = time.perf_counter()
    command = [*PLAYSENSE, "match", "expert:striker", "expert:krislet"]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def environment_steps() -> float:
    env = gymnasium.make("playsense/Soccer-v0")
    env.reset(seed=0)
    action, start = env.action_space.sample(), time.perf_counter()
    for _ in range(CYCLES):
        if any(env.step(action)[2:4]):
            env.reset()
    return CYCLES / (time.perf_counter() - start)


def main() -> None:
    if hasattr(os, "sched_setaffinity"):  # The servers inherit it.
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    rates = {f"Simulator, {count} at once": (in_process(count),) * 2 for count in (1, 10, 100)}
    (port,) = free_ports(1)
    rates["soccer serve"] = over_udp([*PLAYSENSE, "serve", "--synchronous", f"--port={port}"], port)
    if shutil.which("rcssserver"):
        rates["rcssserver"] = rcssserver()
    peer = rates.get("rcssserver")
    rows = [("cycles a second", "by the clock", "by its own processor time")]
    for name, rate in rates.items():
        ratios = [f" ({a / b:.1f}x)" for a, b in zip(rate, peer, strict=True)] if peer else ["", ""]
        rows.append((name, *(f"{a:,.0f}{b}" for a, b in zip(rate, ratios, strict=True))))
    print(table(rows), end="\n\n")

    matches = [
        ("play_matches", "a side", "cycles a second", "seconds a match"),
        *(match("expert:krislet", "expert:krislet", players) for players in (5, 11)),
        *(match("expert:striker", "expert:striker", players) for players in (5, 11)),
        match("krislet", "krislet", 5, half_cycles=150),
        match("striker", "expert:krislet", 5, half_cycles=150),
    ]
    print(table(matches), end="\n\n")
    print(f"soccer match expert:striker expert:krislet, start to end: {whole_command():.2f} s")
    print(f"playsense/Soccer-v0: {environment_steps():,.0f} steps a second")


if __name__ == "__main__":
    main()
