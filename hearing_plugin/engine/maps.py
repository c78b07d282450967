"""Two ways to know the map in play: from every state, or once, from a second engine."""

import tempfile
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path

import vizdoom

from hearing_plugin.acoustics.geometry import Geometry
from hearing_plugin.engine.console import Console
from hearing_plugin.engine.floor_plan import FloorPlan, ends_of
from hearing_plugin.engine.settings_file import keep_settings_in
from hearing_plugin.errors import HearingError, switched_off
from hearing_plugin.wads.loaded import added_files

MAPS_KEPT = 40  # All those of a game.


class LiveMap:
    """Reads the sectors in each state, so doors move. The engine charges by the map's size."""

    def __init__(self, game: vizdoom.DoomGame) -> None:
        game.set_sectors_info_enabled(True)
        self._game = game
        self._atlas = _Atlas()
        self._glance: object = None

    def follow(self, state: vizdoom.GameState, is_new_episode: bool) -> Geometry | None:
        """Return the geometry, if it has changed."""
        sectors = state.sectors
        if not sectors:
            raise switched_off("sectors info")
        # A host or a console command can change the map, at a time that fits the old episode.
        glance = len(sectors), ends_of(sectors[0].lines[0]) if sectors[0].lines else None
        is_another = is_new_episode or glance != self._glance
        if is_another:
            self._plan = self._atlas.look_up(self._sign(sectors), lambda: sectors)
        self._glance = glance
        has_moved = self._plan.follow(sectors)
        return self._plan.geometry if is_another or has_moved else None

    def _sign(self, sectors: Sequence[vizdoom.Sector]) -> Hashable:
        """Tell maps apart quickly. The name will not do alone: a host can overrule it."""
        name = self._game.get_doom_map()
        # A map that is loaded from a file, or named by a variable, may have changed in any way.
        sample = sectors if name.startswith(("file:", "$")) else (sectors[0], sectors[-1])
        landmarks = tuple(ends_of(line) for sector in sample for line in sector.lines)
        return self._game.get_instance_id(), name, len(sectors), landmarks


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

    def _scout(self) -> Sequence[vizdoom.Sector]:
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
        with tempfile.TemporaryDirectory(prefix="playsense-") as folder:
            keep_settings_in(Path(folder), scout, {})
            try:
                scout.init()
                state = scout.get_state()
            finally:
                scout.close()
        if state is None or not state.sectors:
            raise HearingError(f"{self._name} ends as it begins. Leave static_geometry out.")
        return list(state.sectors)


class _Atlas:
    """The maps that were last played, each prepared once."""

    def __init__(self) -> None:
        self._plans: dict[Hashable, FloorPlan] = {}

    def look_up(self, key: Hashable, survey: Callable[[], Sequence[vizdoom.Sector]]) -> FloorPlan:
        self._plans[key] = self._plans.pop(key) if key in self._plans else FloorPlan(survey())
        if len(self._plans) > MAPS_KEPT:
            del self._plans[next(iter(self._plans))]
        return self._plans[key]
