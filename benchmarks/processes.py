"""Running the command line as a user does."""

import contextlib
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator

PLAYSENSE = [sys.executable, "-m", "playsense"]

Process = subprocess.Popen[bytes]


def environment(cache: str | None) -> dict[str, str]:
    """That of a process whose compiled kernels are in this folder, or else in the usual one."""
    return os.environ | ({"NUMBA_CACHE_DIR": cache} if cache else {})


@contextlib.contextmanager
def running(command: str, cache: str | None = None) -> Iterator[Process]:
    arguments, pipe = [*PLAYSENSE, *command.split()], subprocess.PIPE
    with subprocess.Popen(arguments, env=environment(cache), stdout=pipe, stderr=pipe) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def listening(command: str, cache: str | None = None) -> Iterator[tuple[Process, int]]:
    """Start a server or a proxy, and yield it and its port once it has announced that."""
    with running(command, cache) as process:
        announcement = process.stderr.readline()
        port = re.search(rb":(\d+)", announcement)
        assert port, announcement
        yield process, int(port[1])


@contextlib.contextmanager
def match_to_join(cycles: int) -> Iterator[int]:
    """Yield the port of a synchronous match, in which a lone opponent is waiting."""
    options = f"--synchronous --port 0 --kick-off-wait 2 --half-cycles {cycles // 2}"
    with (
        listening(f"soccer serve {options}") as (_, port),
        running(f"soccer play expert:krislet --server :{port} --team Right --players 1"),
    ):
        time.sleep(3)  # For it to join.
        yield port
