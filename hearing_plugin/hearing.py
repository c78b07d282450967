"""The hook between a running `DoomGame` and what its player hears."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import vizdoom
from numpy.typing import ArrayLike, NDArray

from hearing_plugin.acoustics.scene import Pose, Source
from hearing_plugin.checks import check_range
from hearing_plugin.engine import sectors
from hearing_plugin.engine.audio import EngineAudio
from hearing_plugin.engine.moment import Moment
from hearing_plugin.errors import HearingError, HiddenPositionsError
from hearing_plugin.renderer import Renderer
from hearing_plugin.settings import HearingSettings
from hearing_plugin.sources.emitter import Emitter, as_emitters

MAX_TICS = 21_000  # Ten minutes.

_HIDDEN = (
    "The game has +viz_nocheat, which hides every position, so we cannot render it.\n"
    "Use engine_audio=True, or remove +viz_nocheat from the game or its host."
)
_STATES, _INTEGERS = (vizdoom.GameState, type(None)), (int, np.integer)
_NOT_WITH_THE_ENGINES = (
    "With engine_audio=True the engine mixes the sound, so there are no emitters, walls or "
    "sources.\nUse game_sounds=True to hear the game through our acoustics."
)


class Hearing:
    """Gives the player of a game two ears. Make it after the game's config, before `game.init()`.

    Args:
        game: Any `DoomGame`.
        emitters: What there is to hear, besides the game's own sounds.
        settings: The fields of `HearingSettings`: game_sounds, engine_audio, sample_rate,
            static_geometry, walls, reverb and head.

    Attributes:
        samples_per_tic: The sample rate over 35.
        pose: Where the listener was at the end of the last `listen`.
    """

    def __init__(
        self, game: vizdoom.DoomGame, emitters: Iterable[Emitter] = (), **settings: Any
    ) -> None:
        if not isinstance(game, vizdoom.DoomGame):
            raise HearingError("Give Hearing a DoomGame. For an environment, use AddHearing.")
        self.game, self.settings = game, HearingSettings(**settings)
        self.sample_rate = self.settings.sample_rate
        self.samples_per_tic = self.sample_rate // vizdoom.DEFAULT_TICRATE
        self.pose = Pose(0, 0, 0)
        self._last: Moment | None = None
        self._usual_step = 1
        self.is_closed = False

        emitters = as_emitters(emitters)
        if game.is_running():
            _check_in_time(game, self.settings)
        self._source: Renderer | EngineAudio
        if not self.settings.engine_audio:
            self._watch_actors(emitters)
            self._source = Renderer(game, emitters, self.settings)
        elif emitters:
            raise HearingError(_NOT_WITH_THE_ENGINES)
        else:
            self._source = EngineAudio(game, self.sample_rate)

    def listen(
        self, state: vizdoom.GameState | None = None, *, at_least: int = 0
    ) -> NDArray[np.int16]:
        """Return the sound of the tics since the last call, or since the episode began.

        Args:
            state: The game's current state, if you have it: fetching it twice costs time.
            at_least: Return this many tics even if fewer have passed, as at either end of an
                episode, so that observations keep their shape.

        Returns:
            int16 of shape (tics * samples_per_tic, 2), left ear first.
        """
        if self.is_closed:
            raise HearingError("This Hearing has been closed. Make another before game.init().")
        if not self.game.is_running():
            raise HearingError("The game is not running. Call game.init() before listen().")
        if not isinstance(state, _STATES) or not isinstance(at_least, _INTEGERS):
            raise HearingError("Give listen() the game's state or nothing. at_least counts tics.")
        if at_least > MAX_TICS:  # Checked so, it costs a step no time.
            check_range("at_least", at_least, 0, MAX_TICS)
        state = state or self.game.get_state()
        now, last, source = Moment.read(self.game, state, self.pose), self._last, self._source
        goes_on = last is not None and now.can_follow(last)
        began = last.tic if last and goes_on else self.game.get_episode_start_time()
        elapsed = max(0, now.tic - began)
        listed = None
        if isinstance(source, Renderer):
            if now.is_hidden:
                raise HiddenPositionsError(_HIDDEN)
            if not goes_on:
                source.restart()
            listed = source.catch_up(0 if state is None else elapsed)
        if now.has_left_the_map:
            elapsed = self._last_step(listed)
        else:
            self._usual_step = elapsed or self._usual_step
        if isinstance(source, Renderer):
            audio = source.render(state, now.pose, elapsed, at_least)
        else:
            audio = source.latest(state, max(elapsed, at_least))
        self._last, self.pose = now, now.pose
        return audio

    def _last_step(self, listed: int | None) -> int:
        """Return the tics of the step that reached the map's exit, where the clock is lost."""
        if listed is not None:
            return listed
        return 0 if self._last and self._last.has_left_the_map else self._usual_step

    def sources(self) -> list[Source]:
        """Return the truth behind each sound of the last `listen`, in the order they began."""
        if self._last is None:
            raise HearingError("Nothing has been heard yet. Call listen() before sources().")
        return self._renderer.scene.sources(self.pose)

    def walls(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the lines that now stand in sound's way, (n, 4), and the opacity of each.

        A wall's is infinite, and that of a door's face goes from 1 to 0 as it opens.
        """
        walls = self._renderer.scene.geometry.walls
        return walls.lines[walls.opacity > 0], walls.opacity[walls.opacity > 0]

    @property
    def emitters(self) -> tuple[Emitter, ...]:
        """What there is to hear. Assign the same sounds, in order, at new places to move them."""
        return () if self.settings.engine_audio else self._renderer.ensemble.emitters

    @emitters.setter
    def emitters(self, emitters: Iterable[Emitter]) -> None:
        emitters = as_emitters(emitters)
        self._watch_actors(emitters)
        self._renderer.ensemble.assign(emitters)

    def add(self, emitter: Emitter) -> Emitter:
        """Start one more emitter, and return it."""
        self.emitters = *self.emitters, emitter
        return emitter

    def remove(self, emitter: Emitter) -> None:
        """Fade an emitter out."""
        if emitter not in self.emitters:
            raise HearingError("That emitter is not playing. Give one of hearing.emitters.")
        self.emitters = [other for other in self.emitters if other is not emitter]

    def set_walls(self, walls: ArrayLike) -> None:
        """Hear these walls from now on, whatever the map: rows of x1, y1, x2, y2, or none."""
        self._renderer.set_walls(walls)

    def reset(self) -> None:
        """Treat the next `listen` as the first of an episode.

        `listen` notices that by itself, as long as it is called after every step. It cannot if
        an episode had one step, and the next one's first step ends in the very same state.
        """
        self._last = None

    def close(self) -> None:
        """Remove our temporary files now, which otherwise go with this object."""
        self.is_closed = True
        if isinstance(self._source, Renderer):
            self._source.close()

    @property
    def _renderer(self) -> Renderer:
        if not isinstance(self._source, Renderer):
            raise HearingError(_NOT_WITH_THE_ENGINES)
        return self._source

    def _watch_actors(self, emitters: Iterable[Emitter]) -> None:
        if any(emitter.actor is not None for emitter in emitters):
            self.game.set_objects_info_enabled(True)
            if not self.game.is_objects_info_enabled():
                raise HearingError(
                    "The game has already started, and can no longer be asked for its actors.\n"
                    "Call game.set_objects_info_enabled(True) before game.init()."
                )


def _check_in_time(game: vizdoom.DoomGame, settings: HearingSettings) -> None:
    needs_more = settings.game_sounds or settings.engine_audio or settings.static_geometry
    if needs_more or (settings.needs_the_map and not sectors.are_reported(game)):
        raise HearingError(
            "The game has already started, and can no longer be asked for its walls or sounds.\n"
            "Add hearing before game.init(), or before the first env.reset()."
        )
