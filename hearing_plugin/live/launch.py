"""Starting the engine for a match, and leaving nothing of it behind."""

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import vizdoom

from hearing_plugin.engine.process import close_game, kill_engine
from hearing_plugin.engine.workspace import Workspace
from hearing_plugin.live.errors import MatchError
from hearing_plugin.live.settings import Match

ANSWER_S = 6.0
ENGINE_ERRORS = vizdoom.ViZDoomErrorException, vizdoom.ViZDoomUnexpectedExitException

# As a joiner reports its progress.
_CALLING, _ANSWERED, _ALL_HERE = b"Contacting host", b"Waiting for other players", b"All Here"
_REMEDIES = {
    "SDL video": "A window needs a display. Set DISPLAY, or play with no window.",
    "No deathmatch starts": "It is a map for one player. Leave --bots and --host out.",
    "No player 1 start": "It is a map for deathmatch. Add --bots N, or --host 1 to be alone.",
}
_GLANCE_S = 0.02
_LOADING_S = 60
_STDIN, _STDERR = 0, 2
_TERMINAL_LOCK = threading.Lock()


@contextlib.contextmanager
def launched(game: vizdoom.DoomGame, match: Match) -> Iterator[None]:
    """Run a game for the length of a block, with its files in a temporary folder."""
    with _unwinding_on_sigterm(), contextlib.closing(Workspace()) as workspace:
        own_settings = game.get_doom_config_path()
        workspace.keep_settings(game, {"Player": {"name": match.name}})
        log = workspace.folder / "engine.log"
        try:
            _start(game, match, workspace, log)
            yield
        except (*ENGINE_ERRORS, vizdoom.FileDoesNotExistException) as error:
            raise MatchError(_explain(error, match, log.read_text(errors="replace"))) from error
        finally:
            close_game(game)
            game.set_doom_config_path(own_settings)


def _start(game: vizdoom.DoomGame, match: Match, workspace: Workspace, log: Path) -> None:
    """`init` lasts until every player has come, so it runs aside, where it can be cut short."""
    with ThreadPoolExecutor(1) as aside:
        starting = None
        try:
            with _terminal_swapped_for(log):
                starting = aside.submit(game.init)
                while not (workspace.note_engine() or starting.done()):
                    wait([starting], _GLANCE_S / 10)
            _wait_for_players(starting, match, log)
        finally:
            while starting is not None and not starting.done():
                kill_engine(str(workspace.settings))
                wait([starting], _GLANCE_S)
    starting.result()


def _wait_for_players(starting: Future[Any], match: Match, log: Path) -> None:
    """The engine has one timeout for an absent host and for players who are yet to come."""
    heard, deadline, before = time.monotonic(), time.monotonic() + match.wait + _LOADING_S, b""
    while not wait([starting], _GLANCE_S).done and (now := time.monotonic()) < deadline:
        said = log.read_bytes()
        # In the lobby, a joiner writes each time that its host does, ten times a second.
        is_alive = _ANSWERED in said and said != before
        before = said
        if _CALLING not in said or is_alive or _ALL_HERE in said:
            heard = now
        elif now - heard > ANSWER_S:
            raise MatchError(
                f"No host answered at {match.address} for {ANSWER_S:.0f} s.\n"
                "Check the address, and start the host first: playsense doom play duel --host 2"
            )


@contextlib.contextmanager
def _terminal_swapped_for(log: Path) -> Iterator[None]:
    """For an engine to inherit. It would draw a spinner, and leave the echo off if it is killed."""
    with _TERMINAL_LOCK, log.open("wb") as file, contextlib.ExitStack() as undo:
        for descriptor in (_STDIN, _STDERR):
            own = os.dup(descriptor)
            undo.callback(os.close, own)
            undo.callback(os.dup2, own, descriptor)
            os.dup2(file.fileno(), descriptor)
        yield


def _explain(error: Exception, match: Match, said: str) -> str:
    if "BindToPort" in said:
        return f"Port {match.port} is in use, or is not yours to open. Give another --port."
    if "synchronization aborted" in said:
        return (
            f"The match's players had not all come after {match.wait} s.\n"
            "Start them all, or allow longer with --wait."
        )
    reason = str(error)
    if isinstance(error, vizdoom.ViZDoomUnexpectedExitException) and said.strip():
        reason = said.strip().splitlines()[-1]
    remedies = [remedy for sign, remedy in _REMEDIES.items() if sign in reason]
    return "\n".join([f"The engine did not start: {' '.join(reason.split())}", *remedies])


@contextlib.contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """By default SIGTERM ends Python on the spot, which would orphan the engine."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
