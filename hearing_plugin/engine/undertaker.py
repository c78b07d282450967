"""The script of a small process that clears up after a program that was killed outright.

Its engine would otherwise wait for it for ever. The arguments are the program's folder, and where
psutil is installed. The program writes each engine's instance id to this one's input.
"""

import contextlib
import os
import sys


def _bury(folder: str, instances: list[str]) -> None:
    # Importing only now keeps this process small for as long as it waits.
    import shutil
    from pathlib import Path

    import psutil

    for process in psutil.process_iter(["cmdline"]):
        arguments = process.info["cmdline"] or []
        is_ours = any(each.startswith(folder + os.sep) for each in arguments)
        if is_ours and "+viz_instance_id" in arguments:
            instances.append(arguments[arguments.index("+viz_instance_id") + 1])
            with contextlib.suppress(psutil.Error):
                process.kill()
    for instance in instances:
        for memory in Path("/dev/shm").glob(f"ViZDoom*{instance}"):
            memory.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    sys.path.append(sys.argv[2])
    _bury(sys.argv[1], sys.stdin.read().split())  # The input ends when the program does.
