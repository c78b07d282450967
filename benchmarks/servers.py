"""The seconds of a cycle in the simulator and on both servers.

The players, of protocol 19, run and turn with a normal view. The servers are in synchronous mode,
and their clients do no more than answer.
"""

import contextlib
import os
import socket
import subprocess
import time

import psutil

from benchmarks.processes import listening
from robocup_bridge import Dash, Rules, Simulator, Turn, encode
from robocup_bridge.actions import as_action
from robocup_bridge.habits import Habits
from robocup_bridge.protocol.commands import Move
from robocup_bridge.team import KICK_OFF_PLACES

CYCLES = 2000
ROUND = [Dash(40)] * 7 + [Turn(60)]  # What each player does, over and over.
PLACES = [Move(place.real, place.imag) for place in KICK_OFF_PLACES]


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
    cycles, start = CYCLES, time.perf_counter()
    for cycle in range(cycles):
        simulator.actions[:] = rounds[cycle % len(ROUND)]
        simulator.step()
    return (time.perf_counter() - start) / cycles / matches


def built_in(players: int) -> tuple[float, float]:
    with listening("soccer serve --synchronous --port 0") as (server, port):
        return over_udp(server, port, players)


def rcssserver(players: int) -> tuple[float, float]:
    ports = dict(zip(("port", "coach_port", "olcoach_port"), free_ports(3), strict=True))
    options = ports | {"synch_mode": 1, "auto_mode": 1, "kick_off_wait": 5, "connect_wait": 20}
    options |= {"game_logging": 0, "text_logging": 0}
    command = ["rcssserver", *(f"server::{name}={value}" for name, value in options.items())]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | {"RCSS_CONF_DIR": "."}, **quiet) as server:
        try:
            wait_for(server, ports["port"])
            return over_udp(server, ports["port"], players)
        finally:
            server.kill()


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        probes = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(count)]
        for probe in probes:
            probe.bind(("127.0.0.1", 0))
        return [probe.getsockname()[1] for probe in probes]


def wait_for(server: subprocess.Popen[bytes], port: int) -> None:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.settimeout(0.1)
        while server.poll() is None:
            probe.sendto(b"(hello)\0", ("127.0.0.1", port))
            with contextlib.suppress(TimeoutError):
                probe.recv(8192)
                return


def over_udp(server: subprocess.Popen[bytes], port: int, players: int) -> tuple[float, float]:
    """A cycle's time by the clock, and by the processor time of the server alone."""
    with contextlib.ExitStack() as stack:
        clients = [
            stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(players)
        ]
        for index, client in enumerate(clients):
            client.settimeout(30)
            client.sendto(b"(init %c (version 19))\0" % b"LR"[index % 2], ("127.0.0.1", port))
            client.connect(client.recvfrom(8192)[1])
            client.send(encode(PLACES[index // 2]))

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
        worked = psutil.Process(server.pid).cpu_times
        start, before = time.perf_counter(), sum(worked()[:2])
        for cycle in range(CYCLES):
            play_cycle(answers[cycle % len(answers)])
        return (time.perf_counter() - start) / CYCLES, (sum(worked()[:2]) - before) / CYCLES
