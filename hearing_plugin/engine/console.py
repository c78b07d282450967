"""The engine's console, read from a log file so that the notifications buffer stays the user's."""

import contextlib
import os
import re
from pathlib import Path

from hearing_plugin.engine.additions import Additions
from hearing_plugin.errors import HearingError, switched_off

MAX_LOG_BYTES = 2**20  # Then the engine is told to begin another, and this one is removed.

_READ_BYTES = 2**14
_MAP_BEGINS = re.compile(rb"<-+>\n\n(.+?) - ")


class Console:
    """Has a game that has not started keep a log.

    Attributes:
        map_name: The map that the engine last loaded, as of the last `read`.
    """

    def __init__(self, additions: Additions) -> None:
        if additions.has_argument("+logfile"):
            raise HearingError(
                "game_sounds and static_geometry need the engine's log, and this game has one.\n"
                "Remove +logfile from its arguments, or close() its other Hearing."
            )
        self.map_name = ""
        self._game, self._folder = additions.game, additions.folder
        self._open = additions.undo.enter_context(contextlib.ExitStack())
        self._engine = ""
        self._number = self._bytes = 0  # Of the log that is being read.
        # Left to itself, the engine keeps every line in memory.
        additions.add_arguments(f"+logfile {self._path(0)} +con_buffersize 1000")

    def read(self) -> bytes:
        """Return what has been printed since the last call, on the map that is now in play."""
        text = self._read_on()
        if b">\n\n" in text and (beginnings := list(_MAP_BEGINS.finditer(text))):
            self.map_name = os.fsdecode(beginnings[-1][1])
            return text[beginnings[-1].end() :]
        return text

    def _read_on(self) -> bytes:
        if (engine := self._game.get_instance_id()) != self._engine:
            self._turn_to(0)
            self._engine = engine
        if self._bytes <= MAX_LOG_BYTES:
            text = self._drain()
            if self._bytes > MAX_LOG_BYTES:
                self._game.send_game_command(f'logfile "{self._path(self._number + 1).as_posix()}"')
            return text
        if not self._path(self._number + 1).exists():  # The engine has yet to obey.
            return self._drain()
        last = self._drain()
        self._turn_to(self._number + 1)
        return last + self._read_on()

    def _drain(self) -> bytes:
        text = self._log.read(_READ_BYTES)  # One system call, where reading all takes four.
        if len(text) == _READ_BYTES:
            text += self._log.read()
        self._bytes += len(text)
        return text

    def _turn_to(self, number: int) -> None:
        if not (log := self._path(number)).exists():
            raise switched_off("log")
        self._open.close()
        for earlier in set(self._folder.glob("*.log")) - {log}:
            earlier.unlink()
        self._log = self._open.enter_context(log.open("rb", buffering=0))
        self._number, self._bytes = number, 0

    def _path(self, number: int) -> Path:
        return self._folder / f"{number}.log"
