"""Temporary files and arguments that hearing gives a game, and takes back."""

import re
import tempfile

import vizdoom

from hearing_plugin.engine.workspace import Workspace

_PLAIN_PATH = re.compile(r"[\w/\\:.~-]+", re.ASCII)


class Additions(Workspace):
    """What has been added to `game`. The folder's path is fit for the game's arguments."""

    def __init__(self, game: vizdoom.DoomGame) -> None:
        # ViZDoom splits a game's arguments at spaces, and has no way to quote them.
        super().__init__(None if _PLAIN_PATH.fullmatch(tempfile.gettempdir()) else "/tmp")
        self.game = game

    def has_argument(self, argument: str) -> bool:
        """Whether the game has this argument, from anyone."""
        return argument in self.game.get_game_args().split()

    def add_arguments(self, arguments: str) -> None:
        """Add to the game's arguments."""
        game = self.game
        game.add_game_args(arguments)
        self.undo.callback(lambda: game.set_game_args(game.get_game_args().replace(arguments, "")))
