"""The engine's process, which ViZDoom waits for without limit when another player has died."""

import contextlib
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
import vizdoom

PATIENCE_S = 7.0
_GLANCE_S = 0.1
_QUIT_S = 2.0


def find_engine(marker: str) -> psutil.Process | None:
    """Return our child that has `marker`, such as a game's instance id, on its command line."""
    for child in psutil.Process().children():
        with contextlib.suppress(psutil.Error):
            if marker in " ".join(child.cmdline()):
                return child
    return None


def instance_of(engine: psutil.Process) -> str:
    """Return the id that a game tells only once its engine has started."""
    arguments = engine.cmdline()
    return arguments[arguments.index("+viz_instance_id") + 1]


def shared_memory_of(instance: str) -> Path:
    """Return where, on Linux, the engine with that id keeps what it shares with its game."""
    return Path("/dev/shm", f"ViZDoomSM{instance}")


def kill_engine(marker: str) -> None:
    """End an engine, if it still runs, so that a call that waits for it raises."""
    if (engine := find_engine(marker)) is not None:
        with contextlib.suppress(psutil.NoSuchProcess, ValueError):
            instance = instance_of(engine)
            engine.kill()
            # ViZDoom would leave this behind if the engine was still starting.
            shared_memory_of(instance).unlink(missing_ok=True)


def close_game(game: vizdoom.DoomGame) -> None:
    """Take leave of the other players, and end the engine, in whatever state it is.

    `game.close()` alone would wait for a stalled engine for ever, and hold the GIL meanwhile.
    """
    if not game.is_running():
        return
    instance = game.get_instance_id()
    try:
        game.send_game_command("quit")
        deadline = time.monotonic() + _QUIT_S
        while find_engine(instance) is not None and time.monotonic() < deadline:
            time.sleep(0.01)
    finally:
        kill_engine(instance)
        game.close()


class Watchdog:
    """Kills the engine if one call made under `with watchdog:` lasts `PATIENCE_S`.

    Attributes:
        has_bitten: Whether it did.
    """

    def __init__(self, game: vizdoom.DoomGame) -> None:
        self.has_bitten = False
        self._instance = game.get_instance_id()
        self._waiting = False
        self._glances = 0

    def __enter__(self) -> None:
        self._glances, self._waiting = 0, True

    def __exit__(self, *exception: object) -> None:
        self._waiting = False

    @contextlib.contextmanager
    def on_duty(self) -> Iterator[None]:
        """Keep watch, from another thread, during this block."""
        relieved = threading.Event()
        threading.Thread(target=self._watch, args=[relieved], daemon=True).start()
        try:
            yield
        finally:
            relieved.set()

    def _watch(self, relieved: threading.Event) -> None:
        # It counts glances, not seconds, so that time in which we were suspended is no stall.
        while not relieved.wait(_GLANCE_S):
            self._glances += 1
            if self._waiting and self._glances * _GLANCE_S >= PATIENCE_S:
                self.has_bitten = True
                kill_engine(self._instance)
