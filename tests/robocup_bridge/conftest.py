import contextlib
import os
import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import playsense
from robocup_bridge import SoccerPolicy
from robocup_bridge.server import Server


@pytest.fixture(scope="session")
def krislet():
    return SoccerPolicy(playsense.shipped("krislet"))


@pytest.fixture
def serve():
    """A function that runs the built-in server in a thread, and returns it and its future."""
    stopped, started = threading.Event(), []

    def stop_if_asked(simulator):
        if stopped.is_set():
            raise KeyboardInterrupt

    with contextlib.ExitStack() as servers, ThreadPoolExecutor() as pool:

        def serve(**options):
            server = servers.enter_context(Server(port=0, **options))
            started.append(server)
            return server, pool.submit(server.run, stop_if_asked)

        yield serve
        stopped.set()
        for server in started:  # A synchronous one would first wait 1.25 s for its players.
            server._listen = lambda deadline: False
            with socket.socket(type=socket.SOCK_DGRAM) as waker:
                waker.sendto(b"(error stopped)", server.address)


@pytest.fixture
def far_host():
    """A loopback address that passes for another machine."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        try:
            probe.bind(("127.0.0.2", 0))
        except OSError:
            pytest.skip("this system has only one loopback address")
    return "127.0.0.2"


def free_ports(count):
    with contextlib.ExitStack() as stack:
        probes = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(count)]
        for probe in probes:
            probe.bind(("127.0.0.1", 0))
        return [probe.getsockname()[1] for probe in probes]


def wait_for_an_answer(port):
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.settimeout(0.1)
        for _ in range(600):
            probe.sendto(b"(hello)\0", ("127.0.0.1", port))
            with contextlib.suppress(TimeoutError):
                probe.recv(8192)
                return
    pytest.fail("rcssserver did not start")


@pytest.fixture
def spawn(tmp_path):
    with contextlib.ExitStack() as stack:

        def spawn(command, log):
            output = stack.enter_context((tmp_path / log).open("a"))
            environment = os.environ | {"RCSS_CONF_DIR": str(tmp_path)}
            process = stack.enter_context(
                subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=output)
            )
            stack.callback(process.kill)
            return process

        yield spawn


@pytest.fixture
def start_server(spawn):
    """A function that starts the real rcssserver, and returns its process and its address."""
    if not shutil.which("rcssserver"):
        pytest.skip("rcssserver is not on PATH")

    def start_server(**options):
        ports = dict(zip(("port", "coach_port", "olcoach_port"), free_ports(3), strict=True))
        options |= ports | {"nr_extra_halfs": 0, "penalty_shoot_outs": "false"}
        process = spawn(["rcssserver", *(f"server::{k}={v}" for k, v in options.items())], "log")
        wait_for_an_answer(ports["port"])
        return process, f"127.0.0.1:{ports['port']}"

    return start_server
