"""The engine's console, read from a log file so that the notifications buffer stays the user's."""

import itertools
import re
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import BinaryIO

import vizdoom

from hearing_plugin.errors import HearingError

MAX_LOG_BYTES = 2**20  # Then the engine is told to begin another, and this one is removed.

_MAP_BEGINS = re.compile(rb"<-+>\n\n(.+?) - ")
_PLAIN_PATH = re.compile(r"[\w/\\:.~-]+", re.ASCII)


class Console:
    """Has a game that has not started keep a log, in a temporary folder.

    Attributes:
        folder: It is removed on `close`, or with this object.
        map_name: The map that the engine last loaded, as of the last `read`.
    """

    def __init__(self, game: vizdoom.DoomGame) -> None:
        if "+logfile" in game.get_game_args().split():
            raise HearingError(
                "game_sounds and static_geometry need the engine's log, and this game has one.\n"
                "Remove +logfile from its arguments, and use them in only one Hearing of a game."
            )
        # ViZDoom splits a game's arguments at spaces, and has no way to quote them.
        parent = None if _PLAIN_PATH.fullmatch(tempfile.gettempdir()) else "/tmp"
        self.folder = Path(tempfile.mkdtemp(prefix="playsense-", dir=parent))
        self._open: list[BinaryIO] = []
        self.close = weakref.finalize(self, _remove, self.folder, self._open)
        self.map_name = ""
        self._game = game
        self._engine = ""
        self._next: Path | None = None  # The log that the engine has been told to begin.
        # Left to itself, the engine keeps every line in memory.
        game.add_game_args(f"+logfile {self.folder / '0.log'} +con_buffersize 1000")

    def read(self) -> bytes:
        """Return what has been printed since the last call, on the map that is now in play."""
        if (engine := self._game.get_instance_id()) != self._engine:
            self._engine, self._numbers = engine, itertools.count(1)
            self._turn_to(self.folder / "0.log")
        is_handed_over = self._next is not None and self._next.exists()
        text = self._open[0].read()
        if self._next is not None and is_handed_over:
            self._turn_to(self._next)
            text += self._open[0].read()
        elif self._next is None and self._open[0].tell() > MAX_LOG_BYTES:
            self._next = self.folder / f"{next(self._numbers)}.log"
            self._game.send_game_command(f'logfile "{self._next.as_posix()}"')

        if b">\n\n" in text and (beginnings := list(_MAP_BEGINS.finditer(text))):
            self.map_name = beginnings[-1][1].decode(errors="surrogateescape")
            return text[beginnings[-1].end() :]
        return text

    def _turn_to(self, log: Path) -> None:
        if not log.exists():
            raise HearingError(
                "The engine is keeping no log, so its sounds and map cannot be followed.\n"
                "Add hearing after setting the game's arguments, and close it only at the end."
            )
        while self._open:
            self._open.pop().close()
        for earlier in set(self.folder.glob("*.log")) - {log}:
            earlier.unlink()
        self._open.append(log.open("rb", buffering=0))
        self._next = None


def _remove(folder: Path, files: list[BinaryIO]) -> None:
    for file in files:
        file.close()
    shutil.rmtree(folder, ignore_errors=True)
