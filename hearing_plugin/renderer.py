"""Our own audio: the game's map, actors and sounds, fed to the acoustics."""

import numpy as np
import vizdoom
from numpy.typing import ArrayLike, NDArray

from hearing_plugin.acoustics.geometry import Geometry
from hearing_plugin.acoustics.scene import Pose, Scene
from hearing_plugin.engine.additions import Additions
from hearing_plugin.engine.channels import ChannelWatch, Listing
from hearing_plugin.engine.console import Console
from hearing_plugin.engine.maps import LiveMap, StaticMap
from hearing_plugin.settings import HearingSettings, as_lines
from hearing_plugin.sources.emitter import Emitter
from hearing_plugin.sources.ensemble import Ensemble
from hearing_plugin.sources.game_sounds import GameSounds
from hearing_plugin.sources.library import Library


class Renderer:
    """Asks a game for what the settings need and no more, since each costs time on every step."""

    def __init__(
        self, game: vizdoom.DoomGame, emitters: tuple[Emitter, ...], settings: HearingSettings
    ) -> None:
        self.scene = Scene(
            settings.sample_rate,
            walls=settings.walls is not False,
            reverb=settings.reverb,
            head=settings.head,
        )
        self._library = library = Library(game, settings.sample_rate)
        self.ensemble = Ensemble(library, self.scene.voices)
        self.ensemble.assign(emitters)
        self._game_sounds = GameSounds(library, self.scene.voices)

        self._additions: Additions | None = None
        self._console: Console | None = None
        self._watch: ChannelWatch | None = None
        self._map: LiveMap | StaticMap | None = None
        self._listings: list[Listing] = []
        self._is_new_episode = True
        try:
            self._ask(game, settings)
        except BaseException:
            self.close()
            raise

    def _ask(self, game: vizdoom.DoomGame, settings: HearingSettings) -> None:
        is_static = settings.needs_the_map and settings.static_geometry
        if settings.game_sounds or is_static:
            self._additions = Additions(game)
            self._console = Console(self._additions)
            self._watch = ChannelWatch(self._additions) if settings.game_sounds else None
            self._map = StaticMap(game, self._console) if is_static else None
        if settings.needs_the_map:
            self._map = self._map or LiveMap(game)
        elif settings.walls is not False:
            self.set_walls(settings.walls)

    def set_walls(self, walls: ArrayLike) -> None:
        """Use these lines from now on, in place of the map."""
        self.scene.set_geometry(Geometry(as_lines(walls)))
        self._map = None

    def restart(self) -> None:
        """Begin an episode."""
        self._library.check_files()
        self.scene.restart()
        self.ensemble.restart()
        self._game_sounds.restart()
        self._is_new_episode = True

    def catch_up(self, tics: int) -> int | None:
        """Read what the engine has printed in about `tics`. Return how many, if that tells."""
        printed = self._console.read() if self._console else b""
        if self._watch is None:
            return None
        self._listings = self._watch.listings(printed, tics)
        return len(self._listings)

    def render(
        self, state: vizdoom.GameState | None, pose: Pose, elapsed: int, at_least: int
    ) -> NDArray[np.int16]:
        """Return the `elapsed` tics that led to `state`, and more if they are under `at_least`."""
        if self._watch:
            self._game_sounds.perform(self._listings, elapsed)
        if self._map and state is not None:
            if geometry := self._map.follow(state, self._is_new_episode):
                self.scene.set_geometry(geometry)
            self._is_new_episode = False
        self.ensemble.perform(state, elapsed)
        return self.scene.render(pose, max(elapsed, at_least))

    def close(self) -> None:
        """Remove our temporary files, and the game's arguments that name them."""
        self._map = None  # It may hold on to the memory of an engine that has ended.
        if self._additions:
            self._additions.close()
