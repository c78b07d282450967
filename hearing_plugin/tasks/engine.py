"""An engine that plays generated maps, and keeps its files out of the user's folder."""

from pathlib import Path

import vizdoom

from hearing_plugin.engine.workspace import Workspace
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
        self._workspace: Workspace | None = None

    def play(self, map_wad: bytes) -> None:
        """Start an episode on the map in a WAD."""
        self._workspace = self._workspace or Workspace()
        map_file = self._workspace.folder / "map.wad"
        if not self._game.is_running():
            self._start(self._workspace, map_file)
        map_file.write_bytes(map_wad)
        # Loading from a file takes 3 ms, where restarting with another scenario takes 200.
        self._game.set_doom_map(f"${_MAP_VARIABLE}")

    def close(self) -> None:
        """End the engine and remove its files."""
        self._game.close()
        if self._workspace is not None:
            self._workspace.close()
            self._workspace = None

    def _start(self, workspace: Workspace, map_file: Path) -> None:
        variables = {"ConsoleVariables": {_MAP_VARIABLE: f"file:{map_file}"}}
        workspace.keep_settings(self._game, variables)
        actors = map_file.with_name("actors.wad")
        actors.write_bytes(pack_wad([("DECORATE", self._actors)]))
        self._game.set_doom_scenario_path(str(actors))
        self._game.set_doom_game_path(str(Path(vizdoom.install_path, "freedoom2.wad")))
        self._game.set_doom_map("map01")
        workspace.start(self._game)
