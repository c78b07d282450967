"""Clearing up after a program that was killed outright, whose engine would wait for it for ever.

This file is also the script of the small process that does so.
"""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def undertaker(engine_pid: int, instance_id: str, folder: Path) -> Iterator[None]:
    """If this program dies within the block, end the engine, and remove its memory and `folder`."""
    command = [sys.executable, "-I", "-S", __file__, str(engine_pid), instance_id, str(folder)]
    # In a session of its own, it is spared the signal that kills our group.
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as process:
        try:
            yield
        finally:
            process.kill()


def _wait_and_bury(engine_pid: str, instance_id: str, folder: str) -> None:
    sys.stdin.read()  # It ends when the program does.
    with contextlib.suppress(OSError):
        os.kill(int(engine_pid), getattr(signal, "SIGKILL", signal.SIGTERM))
    for memory in Path("/dev/shm").glob(f"ViZDoom*{instance_id}"):
        memory.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _wait_and_bury(*sys.argv[1:])
