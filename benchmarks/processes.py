"""Running the command line as a user does."""

import contextlib
import os
import re
import subprocess
import sys
from collections.abc import Iterator

PLAYSENSE = [sys.executable, "-m", "playsense"]


def environment(cache: str | None) -> dict[str, str]:
    """That of a process whose compiled kernels are in this folder, or else in the usual one."""
    return os.environ | ({"NUMBA_CACHE_DIR": cache} if cache else {})


@contextlib.contextmanager
def listening(
    command: str, cache: str | None = None
) -> Iterator[tuple[subprocess.Popen[bytes], int]]:
    """Start a server or a proxy, and yield it and its port once it has announced that."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [*PLAYSENSE, *command.split()], env=environment(cache), **pipes
    ) as process:
        try:
            announcement = process.stderr.readline()
            port = re.search(rb":(\d+)", announcement)
            assert port, announcement
            yield process, int(port[1])
        finally:
            process.terminate()
