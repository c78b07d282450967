"""From a sound as users or the game name it, to a clip that the renderer can play."""

import functools
import io
import os
from pathlib import Path

import numpy as np
import vizdoom

from hearing_plugin.acoustics.clips import Clip, prepare_clip
from hearing_plugin.errors import HearingError
from hearing_plugin.sources import built_in
from hearing_plugin.sources.sounds import Sound, check_samples, decode, load_sound
from hearing_plugin.wads.sounds import WadSounds, unpack_dmx


class Library:
    """Makes clips at one sample rate. The game's WADs are read when a sound first needs them."""

    def __init__(self, game: vizdoom.DoomGame, sample_rate: int) -> None:
        self.sample_rate = sample_rate
        self._game = game
        self._files: object = None
        self._wads: WadSounds | None = None
        self._from_wads: dict[str, Clip | None] = {}

    def clip(self, sound: Sound) -> Clip:
        """Return any sound. A name is looked for among the built-in ones, then in the WADs."""
        if isinstance(sound, str) and sound in built_in.BUILT_IN:
            return _built_in_clip(sound, self.sample_rate)
        is_a_name = isinstance(sound, str) and not Path(sound).suffix
        if is_a_name and (clip := self.game_clip(str(sound))) is not None:
            return clip
        if isinstance(sound, str | os.PathLike) and not Path(sound).is_file():
            raise HearingError(
                f"There is no sound file at {sound}, and no such sound in the game's WADs.\n"
                "Give a file, a (samples, rate) pair, a game's sound such as weapons/pistol, or a "
                f"built-in name: {', '.join(built_in.BUILT_IN)}"
            )
        return prepare_clip(*load_sound(sound), self.sample_rate)

    def game_clip(self, name: str) -> Clip | None:
        """Return a sound of the game's WADs, if they have it."""
        if name not in self._from_wads:
            self._from_wads[name] = self._decode(name)
        return self._from_wads[name]

    def check_files(self) -> None:
        """Forget the WADs' sounds if the game has been set to load others."""
        game = self._game
        files = game.get_doom_game_path(), game.get_doom_scenario_path(), game.get_game_args()
        if files != self._files:
            self._files, self._wads, self._from_wads = files, None, {}

    def _decode(self, name: str) -> Clip | None:
        self._wads = self._wads or WadSounds(self._game)
        if (lump := self._wads.find(name)) is None:
            return None
        dmx, what = unpack_dmx(lump.data), f"The game's {name}"
        samples, rate = check_samples(*dmx, what) if dmx else decode(io.BytesIO(lump.data), what)
        return prepare_clip(samples * np.float32(lump.volume), rate, self.sample_rate)


@functools.cache  # A task places its sound anew in each episode.
def _built_in_clip(name: str, sample_rate: int) -> Clip:
    return prepare_clip(built_in.BUILT_IN[name]().astype(np.float32), built_in.RATE, sample_rate)
