"""An engine that plays generated maps, and keeps its files out of the user's folder."""

import contextlib
import tempfile
from pathlib import Path

import vizdoom

from hearing_plugin.engine.settings_file import keep_settings_in
from hearing_plugin.live.process import find_engine
from hearing_plugin.tasks.undertaker import undertaker
from hearing_plugin.wads.archives import pack_wad

_MAP_VARIABLE = "generated_map"


class Engine:
    """Starts a configured `game` when it is first needed, and leaves no trace, however we end.

    Args:
        game: A game that has not been started.
        actors: DECORATE text that defines the maps' own actors.
    """

    def __init__(self, game: vizdoom.DoomGame, actors: bytes = b"") -> None:
        self._game = game
        self._actors = actors
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._watch = contextlib.ExitStack()

    def play(self, map_wad: bytes) -> None:
        """Start an episode on the map in a WAD."""
        if self._folder is None:
            self._folder = tempfile.TemporaryDirectory(prefix="playsense-")
        map_file = Path(self._folder.name, "map.wad")
        if not self._game.is_running():
            self._start(map_file)
        map_file.write_bytes(map_wad)
        # Loading from a file takes 3 ms, where restarting with another scenario takes 200.
        self._game.set_doom_map(f"${_MAP_VARIABLE}")

    def close(self) -> None:
        """End the engine and remove its files."""
        self._game.close()
        self._watch.close()
        if self._folder is not None:
            self._folder.cleanup()
            self._folder = None

    def _start(self, map_file: Path) -> None:
        variables = {"ConsoleVariables": {_MAP_VARIABLE: f"file:{map_file}"}}
        keep_settings_in(map_file.parent, self._game, variables)
        actors = map_file.with_name("actors.wad")
        actors.write_bytes(pack_wad([("DECORATE", self._actors)]))
        self._game.set_doom_scenario_path(str(actors))
        self._game.set_doom_game_path(str(Path(vizdoom.install_path, "freedoom2.wad")))
        self._game.set_doom_map("map01")
        self._game.init()
        self._watch.close()
        if engine := find_engine(instance := self._game.get_instance_id()):
            self._watch.enter_context(undertaker(engine.pid, instance, map_file.parent))
