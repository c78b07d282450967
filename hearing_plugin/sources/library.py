"""From a sound as users or the game name it, to a clip that the renderer can play."""

import difflib
import functools
import io
import os
from pathlib import Path

import numpy as np
import vizdoom

from hearing_plugin.acoustics.clips import Clip, prepare_clip
from hearing_plugin.errors import HearingError
from hearing_plugin.sources import built_in
from hearing_plugin.sources.sounds import Sound, check_samples, decode, is_file, load_sound
from hearing_plugin.wads.actors import actor_classes
from hearing_plugin.wads.loaded import Lumps
from hearing_plugin.wads.sounds import WadSounds, unpack_dmx


class Library:
    """Makes clips at one sample rate. The game's WADs are read when they are first needed."""

    def __init__(self, game: vizdoom.DoomGame, sample_rate: int) -> None:
        self.sample_rate = sample_rate
        self._game = game
        self._wads = _Wads(game)

    def clip(self, sound: Sound) -> Clip:
        """Return any sound. A name is looked for among the built-in ones, then in the WADs."""
        if isinstance(sound, str) and sound in built_in.BUILT_IN:
            return _built_in_clip(sound, self.sample_rate)
        is_a_name = isinstance(sound, str) and not Path(sound).suffix
        if is_a_name and (clip := self.game_clip(str(sound))) is not None:
            return clip
        if isinstance(sound, str | os.PathLike) and not is_file(sound):
            raise HearingError(
                f"There is no sound file at {sound}, and no such sound in the game's WADs.\n"
                "Give a file, a (samples, rate) pair, a game's sound such as weapons/pistol, or a "
                f"built-in name: {', '.join(built_in.BUILT_IN)}"
            )
        return prepare_clip(*load_sound(sound), self.sample_rate)

    def game_clip(self, name: str) -> Clip | None:
        """Return a sound of the game's WADs, if they have it."""
        if name not in self._wads.clips:
            self._wads.clips[name] = self._decode(name)
        return self._wads.clips[name]

    def check_actor(self, name: str) -> None:
        """Refuse a class of actor that the game does not have, which would be silent for ever."""
        known = self._wads.actors
        if name.lower() not in known and name.lower().removeprefix("dead") not in known:
            alike = difflib.get_close_matches(name.lower()[:99], list(known)[:9999], 1, cutoff=0)
            raise HearingError(
                f"The game's WADs define no actor called {name}.\n"
                f"Give a name from state.objects, such as {known[alike[0]]}."
            )

    def check_files(self) -> None:
        """Forget the WADs if the game has been set to load others."""
        if _settings_of(self._game) != self._wads.settings:
            self._wads = _Wads(self._game)

    def _decode(self, name: str) -> Clip | None:
        if (lump := self._wads.sounds.find(name)) is None:
            return None
        dmx, what = unpack_dmx(lump.data), f"The game's {name}"
        samples, rate = check_samples(*dmx, what) if dmx else decode(io.BytesIO(lump.data), what)
        return prepare_clip(samples * np.float32(lump.volume), rate, self.sample_rate)


class _Wads:
    """What has been read so far from the files that a game was set to load."""

    def __init__(self, game: vizdoom.DoomGame) -> None:
        self._game, self.settings = game, _settings_of(game)
        self.clips: dict[str, Clip | None] = {}

    @functools.cached_property
    def _lumps(self) -> Lumps:
        return Lumps(self._game)

    @functools.cached_property
    def sounds(self) -> WadSounds:
        return WadSounds(self._lumps)

    @functools.cached_property
    def actors(self) -> dict[str, str]:
        return {name.lower(): name for name in sorted(actor_classes(self._lumps))}


def _settings_of(game: vizdoom.DoomGame) -> tuple[str, ...]:
    return game.get_doom_game_path(), game.get_doom_scenario_path(), game.get_game_args()


@functools.cache  # A task places its sound anew in each episode.
def _built_in_clip(name: str, sample_rate: int) -> Clip:
    return prepare_clip(built_in.BUILT_IN[name]().astype(np.float32), built_in.RATE, sample_rate)
