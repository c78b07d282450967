"""The game's own sounds: a voice for each of the engine's channels, from its start to its end."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hearing_plugin.acoustics.clips import OVERSAMPLING
from hearing_plugin.acoustics.voices import BLOCKS_PER_SECOND, ON_THE_LISTENER, Place, Voices
from hearing_plugin.engine.channels import Listing, channels
from hearing_plugin.sources.library import Library

FULL_LEVEL_WITHIN = 200.0
"""As in Doom itself, whose sounds were mixed for that."""

_LINGERING_TICS = 2  # The engine lists a sound for one tic after its end.
_SILENCE = np.zeros(2, np.float32)


@dataclass(slots=True)
class _Playing:
    name: bytes
    where: bytes  # As `channels` gives it.
    row: int
    loops_from: float  # If it is still listed at this time, it is a loop.


class GameSounds:
    """Follows the engine's lists of sounds from tic to tic."""

    def __init__(self, library: Library, voices: Voices) -> None:
        self._library, self._voices = library, voices
        self._samples_per_tic = library.sample_rate * OVERSAMPLING // BLOCKS_PER_SECOND
        self._time = 0  # Tics for which the engine has played.
        self.restart()

    def restart(self) -> None:
        """Begin an episode, in which all voices have been cleared."""
        self._playing: list[_Playing] = []
        self._is_fresh = True

    def perform(self, listings: Sequence[Listing], tics: int) -> None:
        """Set the voices for the last `tics`, of which the last listing is the last."""
        for tic, listing in enumerate(listings, tics - len(listings)):
            if tic <= 0 and self._is_fresh:
                continue  # Only a game's first episode is listed this early. All should be alike.
            self._time += not listing.was_stalled
            is_the_same = not listing.begun and listing.going_on.count(b"\n") == len(self._playing)
            if tic == tics - 1 or not is_the_same:
                self._follow(listing, tic)
        self._is_fresh &= tics == 0

    def _follow(self, listing: Listing, tic: int) -> None:
        earlier, listener = self._playing, listing.listener
        self._playing = [self._start(*each, tic) for each in channels(listing.begun, listener)]
        for name, where in channels(listing.going_on, listener):
            sound = _take_nearest(earlier, name, where) or self._start(name, where, tic)
            if where != sound.where:
                sound.where = where
                self._voices.move(sound.row, _place(where))
            if self._time >= sound.loops_from:
                sound.loops_from = math.inf
                self._voices.loop(sound.row)
            self._playing.append(sound)
        for sound in earlier:
            self._voices.stop(sound.row, after=tic)

    def _start(self, listed_as: bytes, where: bytes, tic: int) -> _Playing:
        name = listed_as.decode(errors="replace")
        if (clip := self._library.game_clip(name)) is None:
            clip = _SILENCE
            warnings.warn(
                f"The game plays {name}, which is not heard: it is in a file that the engine found "
                "by itself. Add that file to the game's arguments with -file.",
                stacklevel=1,
            )
        label = name.rpartition('"')[2]  # A player's sound is listed after its class and gender.
        row = self._voices.start(clip, _place(where), label, near=FULL_LEVEL_WITHIN, after=tic)
        tics = math.ceil(len(clip) / self._samples_per_tic)
        return _Playing(listed_as, where, row, self._time + tics + _LINGERING_TICS)


def _take_nearest(earlier: list[_Playing], name: bytes, where: bytes) -> _Playing | None:
    """Remove and return the sound that has become this channel. The engine keeps their order."""
    if earlier and earlier[0].name == name and earlier[0].where == where:
        return earlier.pop(0)
    alike = [index for index, sound in enumerate(earlier) if sound.name == name]
    if len(alike) > 1:
        alike.sort(key=lambda index: _distance(earlier[index].where, where))
    return earlier.pop(alike[0]) if alike else None


def _distance(one: bytes, other: bytes) -> float:
    if one and other:
        return math.dist(_place(one), _place(other))
    return 0 if one == other else math.inf


def _place(where: bytes) -> Place:
    if not where:
        return ON_THE_LISTENER
    x, height, y = where.split(b",")
    return float(x), float(y), float(height)
