"""Two ways to know the map in play: from the game itself, or once, from a second engine."""

import contextlib
import re
from collections.abc import Callable, Hashable
from pathlib import Path

import vizdoom

from hearing_plugin.acoustics.geometry import Geometry
from hearing_plugin.engine.console import Console
from hearing_plugin.engine.floor_plan import FloorPlan
from hearing_plugin.engine.sectors import Sectors, SharedSectors, StateSectors
from hearing_plugin.engine.workspace import Workspace
from hearing_plugin.errors import HearingError, switched_off
from hearing_plugin.wads.loaded import added_files

MAPS_KEPT = 40  # All those of a game.

_PLAIN_NAME = re.compile(r'[^-+$;"\n][^;"\n]*')  # The engine takes others for commands.


class LiveMap:
    """Reads the sectors after each step, so doors move. The engine charges by the map's size."""

    def __init__(self, game: vizdoom.DoomGame) -> None:
        self._is_for_us_alone = not game.is_sectors_info_enabled()
        game.set_sectors_info_enabled(True)
        self._game = game
        self._atlas = _Atlas()
        self._glance: object = None
        self._engine = ""
        self._shared: SharedSectors | None = None

    def follow(self, state: vizdoom.GameState, is_new_episode: bool) -> Geometry | None:
        """Return the geometry, if it has changed."""
        if (engine := self._game.get_instance_id()) != self._engine:
            self._engine, self._shared = engine, SharedSectors.open(self._game)
            if self._shared and self._is_for_us_alone:
                self._shared.leave_out_of_states()
        sectors = self._shared or StateSectors(state.sectors)
        heights = sectors.heights()
        if not len(heights):
            raise switched_off("sectors info")
        # A host or a console command can change the map, at a time that fits the old episode.
        glance = len(heights), sectors.landmark()
        is_another = is_new_episode or glance != self._glance
        if is_another:
            self._plan = self._atlas.look_up(self._sign(sectors, len(heights)), lambda: sectors)
        self._glance = glance
        has_moved = self._plan.follow(heights)
        return self._plan.geometry if is_another or has_moved else None

    def _sign(self, sectors: Sectors, count: int) -> Hashable:
        """Tell maps apart quickly. The name will not do alone: a host can overrule it."""
        name = self._game.get_doom_map()
        # A map that is loaded from a file, or named by a variable, may have changed in any way.
        sample = range(count) if name.startswith(("file:", "$")) else (0, count - 1)
        landmarks = tuple(ends for index in sample for ends, _ in sectors.outline(index))
        return self._engine, name, count, landmarks


class StaticMap:
    """Has a short-lived second engine load each map, and keeps it as it was at the start."""

    def __init__(self, game: vizdoom.DoomGame, console: Console) -> None:
        self._game, self._console = game, console
        self._atlas = _Atlas()
        self._name = ""

    def follow(self, state: vizdoom.GameState, is_new_episode: bool) -> Geometry | None:
        """Return the geometry, if it has changed."""
        name = self._console.map_name
        if name == self._name and not is_new_episode:
            return None
        self._name = name
        contents = Path(name[5:]).read_bytes() if name.startswith("file:") else None
        signature = self._game.get_instance_id(), name.lower(), hash(contents)
        return self._atlas.look_up(signature, self._scout).geometry

    def _scout(self) -> Sectors:
        if not _PLAIN_NAME.fullmatch(self._name):
            raise HearingError(
                f"A second engine cannot be asked for the map {self._name!r}.\n"
                "Rename it, or leave static_geometry out."
            )
        game, scout = self._game, vizdoom.DoomGame()
        scout.set_doom_game_path(game.get_doom_game_path())
        scout.set_doom_scenario_path(game.get_doom_scenario_path())
        scout.set_window_visible(False)
        scout.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
        scout.set_sectors_info_enabled(True)
        scout.set_doom_map(self._name)
        scout.add_game_args(" ".join(["-nomonsters", "-file", *added_files(game)]))
        if "-deathmatch" in game.get_game_args().split() or game.is_multiplayer_game():
            scout.add_game_args("-deathmatch")  # Its maps may have no other place to start.
        with contextlib.closing(Workspace()) as workspace:
            workspace.keep_settings(scout, {})
            try:
                workspace.start(scout)
                state = scout.get_state()
            finally:
                scout.close()
        if state is None or not state.sectors:
            raise HearingError(f"{self._name} ends as it begins. Leave static_geometry out.")
        return StateSectors(state.sectors)


class _Atlas:
    """The maps that were last played, each prepared once."""

    def __init__(self) -> None:
        self._plans: dict[Hashable, FloorPlan] = {}

    def look_up(self, key: Hashable, survey: Callable[[], Sectors]) -> FloorPlan:
        self._plans[key] = self._plans.pop(key) if key in self._plans else FloorPlan(survey())
        if len(self._plans) > MAPS_KEPT:
            del self._plans[next(iter(self._plans))]
        return self._plans[key]
