"""An engine that plays generated maps, and keeps its files out of the user's folder."""

import contextlib
import tempfile
import threading
from pathlib import Path

import vizdoom

from hearing_plugin.tasks.udmf import pack_wad

_WORKING_FOLDER = threading.Lock()  # It belongs to the whole process.


class Engine:
    """Starts a configured `game` when it is first needed, and leaves no trace of it on `close`.

    Args:
        game: A game that has not been started.
        actors: DECORATE text that defines the maps' own actors.
    """

    def __init__(self, game: vizdoom.DoomGame, actors: bytes = b"") -> None:
        self._game = game
        self._actors = actors
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def play(self, map_wad: bytes) -> None:
        """Start an episode on the map in a WAD."""
        if self._folder is None:
            self._folder = tempfile.TemporaryDirectory(prefix="playsense-")
        folder = Path(self._folder.name)
        if not self._game.is_running():
            self._start_in(folder)
        (folder / "map.wad").write_bytes(map_wad)
        # Loading from a file takes 3 ms, where restarting with another scenario takes 200.
        self._game.set_doom_map("file:map.wad")

    def close(self) -> None:
        """End the engine and remove its files."""
        self._game.close()
        if self._folder is not None:
            self._folder.cleanup()
            self._folder = None

    def _start_in(self, folder: Path) -> None:
        (folder / "actors.wad").write_bytes(pack_wad([("DECORATE", self._actors)]))
        self._game.set_doom_scenario_path("actors.wad")
        self._game.set_doom_game_path(str(Path(vizdoom.install_path, "freedoom2.wad")))
        self._game.set_doom_map("map01")
        # The engine is a child process. It writes its settings to the folder that it starts in.
        with _WORKING_FOLDER, contextlib.chdir(folder):
            self._game.init()
