"""Carrying runs out in this machine's processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from multiprocessing.connection import Connection

from tqdm import tqdm

from playsense.errors import UsageError
from playsense.experiments.run import ONE_THREAD, attempt
from playsense.experiments.store import Slot


def in_processes(slots: Sequence[Slot], jobs: int) -> Generator[Slot]:
    """Yield each slot as its run is finished. However this ends, no worker outlives it."""
    spawn = multiprocessing.get_context("spawn")  # ONNX Runtime does not survive a fork.
    their_end, lifeline = spawn.Pipe(duplex=False)
    with lifeline, their_end, ProcessPoolExecutor(jobs, spawn, _prepare, (their_end,)) as pool:
        try:
            pending = {pool.submit(_work, slot): slot for slot in slots}
            for future in as_completed(pending):
                future.result()
                yield pending[future]
        except BrokenExecutor as error:
            raise UsageError(
                "A worker was killed, perhaps for want of memory.\n"
                "Run the command again, with fewer --jobs. It goes on from where it stopped."
            ) from error
        except BaseException:
            lifeline.close()
            raise


def _prepare(lifeline: Connection) -> None:
    os.environ.update(ONE_THREAD)
    tqdm.set_lock(threading.RLock())  # Its own lock is a semaphore, which a sudden end would leak.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    signal.signal(signal.SIGTERM, _unwind)
    threading.Thread(target=_stop_when_cut, args=(lifeline,), daemon=True).start()


def _stop_when_cut(lifeline: Connection) -> None:
    lifeline.poll(None)
    os.kill(os.getpid(), signal.SIGTERM)


def _unwind(*_: object) -> None:
    """Unwinding is what closes a run's engines, so a second signal must not cut it short."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(1)


def _work(slot: Slot) -> None:
    try:
        with slot.lock():
            if not slot.is_finished:  # Another command may have had the lock.
                slot.finish(attempt(slot.run, slot.folder))
    except SystemExit:
        os._exit(1)  # The pool would catch it, and hand this worker another run.
