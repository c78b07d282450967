"""Temporary files and arguments that hearing gives a game, and takes back."""

import contextlib
import re
import shutil
import tempfile
import weakref
from pathlib import Path

import vizdoom

_PLAIN_PATH = re.compile(r"[\w/\\:.~-]+", re.ASCII)


class Additions:
    """What has been added to `game`. It is undone by `close`, or when this object goes.

    Attributes:
        folder: For files whose paths go in the game's arguments.
        undo: Takes anything else that must be undone.
    """

    def __init__(self, game: vizdoom.DoomGame) -> None:
        # ViZDoom splits a game's arguments at spaces, and has no way to quote them.
        parent = None if _PLAIN_PATH.fullmatch(tempfile.gettempdir()) else "/tmp"
        self.game = game
        self.folder = Path(tempfile.mkdtemp(prefix="playsense-", dir=parent))
        self.undo = contextlib.ExitStack()
        self.undo.callback(shutil.rmtree, self.folder, ignore_errors=True)
        self.close = weakref.finalize(self, self.undo.close)

    def has_argument(self, argument: str) -> bool:
        """Whether the game has this argument, from anyone."""
        return argument in self.game.get_game_args().split()

    def add_arguments(self, arguments: str) -> None:
        """Add to the game's arguments."""
        game = self.game
        game.add_game_args(arguments)
        self.undo.callback(lambda: game.set_game_args(game.get_game_args().replace(arguments, "")))
