"""Carrying runs out in this machine's processes."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
from multiprocessing.connection import Connection

from tqdm import tqdm

from playsense.errors import UsageError
from playsense.experiments.run import ENVIRONMENT, LOG, attempt
from playsense.experiments.store import Slot

_GRACE_S = 5


def in_processes(slots: Sequence[Slot], jobs: int) -> Generator[Slot]:
    """Yield each slot as its run is finished. However this ends, no worker outlives it."""
    spawn = multiprocessing.get_context("spawn")  # ONNX Runtime does not survive a fork.
    their_end, lifeline = spawn.Pipe(duplex=False)
    with lifeline, their_end, ProcessPoolExecutor(jobs, spawn, _prepare, (their_end,)) as pool:
        try:
            with _environment_of_runs():  # The workers start here, and inherit it.
                pending = {pool.submit(_work, slot): slot for slot in slots}
            for future in as_completed(pending):
                future.result()
                yield pending[future]
        except BaseException as error:
            lifeline.close()
            if isinstance(error, BrokenExecutor):
                raise UsageError(
                    "A worker was killed, perhaps for want of memory.\n"
                    "Run the command again, with fewer --jobs. It goes on from where it stopped."
                ) from error
            raise


@contextlib.contextmanager
def _environment_of_runs() -> Iterator[None]:
    """A worker cannot set this itself, as it has imported NumPy before it does anything."""
    ours = {name: os.environ[name] for name in ENVIRONMENT if name in os.environ}
    os.environ.update(ENVIRONMENT)
    try:
        yield
    finally:
        for name in ENVIRONMENT:
            del os.environ[name]
        os.environ.update(ours)


def _prepare(lifeline: Connection) -> None:
    tqdm.set_lock(threading.RLock())  # Its own lock is a semaphore, which a sudden end would leak.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    signal.signal(signal.SIGTERM, _unwind)
    threading.Thread(target=_stop_when_cut, args=(lifeline,), daemon=True).start()


def _stop_when_cut(lifeline: Connection) -> None:
    lifeline.poll(None)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE_S)  # The exception is lost if it lands in a finaliser, or between two runs.
    os._exit(1)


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
    except Exception as error:
        error.add_note(f"The run's log is {slot.folder / LOG}")
        raise
