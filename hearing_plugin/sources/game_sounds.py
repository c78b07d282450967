"""The game's own sounds: a voice for each of the engine's channels, from its start to its end."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

from hearing_plugin.acoustics.clips import OVERSAMPLING
from hearing_plugin.acoustics.voices import BLOCKS_PER_SECOND, ON_THE_LISTENER, Place, Voices
from hearing_plugin.engine.channels import Channel, Listing
from hearing_plugin.sources.library import Library


@dataclass(slots=True)
class _Playing:
    name: bytes
    where: bytes
    listener: bytes | None
    row: int | None  # None for a sound that cannot be had.
    tics_left: float  # If it is still listed after these, it is a loop.


class GameSounds:
    """Follows the engine's lists of sounds from tic to tic."""

    def __init__(self, library: Library, voices: Voices) -> None:
        self._library, self._voices = library, voices
        self._samples_per_tic = library.sample_rate * OVERSAMPLING // BLOCKS_PER_SECOND
        self.restart()

    def restart(self) -> None:
        """Begin an episode, in which all voices have been cleared."""
        self._playing: list[_Playing] = []
        self._is_fresh = True

    def perform(self, listings: Sequence[Listing], tics: int) -> None:
        """Set the voices for the last `tics`, of which the last listing is the last."""
        for tic, listing in enumerate(listings, tics - len(listings)):
            # Only a game's first episode is listed from its first tic. All should sound alike.
            if tic > 0 or not self._is_fresh:
                self._follow(listing, tic)
        self._is_fresh &= tics == 0
        for sound in self._playing:
            if sound.row is not None:
                self._voices.move(sound.row, _place(sound.where, sound.listener))

    def _follow(self, listing: Listing, tic: int) -> None:
        listener = listing.listener
        earlier = self._playing
        self._playing = [self._start(channel, listener, tic) for channel in listing.begun]
        for channel in listing.going_on:
            sound = _take_nearest(earlier, channel) or self._start(channel, listener, tic)
            sound.where, sound.listener = channel[1], listener
            sound.tics_left -= not listing.was_stalled
            if sound.tics_left < 0 and sound.row is not None:
                self._voices.loop(sound.row)
                sound.tics_left = math.inf
            self._playing.append(sound)
        for sound in earlier:
            if sound.row is not None:
                self._voices.move(sound.row, _place(sound.where, sound.listener))
                self._voices.stop(sound.row, after=tic)

    def _start(self, channel: Channel, listener: bytes | None, tic: int) -> _Playing:
        name = channel[0].decode(errors="replace")
        if (clip := self._library.game_clip(name)) is None:
            warnings.warn(
                f"The game plays {name}, which is not heard: it is in a file that the engine found "
                "by itself. Add that file to the game's arguments with -file.",
                stacklevel=1,
            )
            return _Playing(*channel, listener, None, 0)
        row = self._voices.start(clip, ON_THE_LISTENER, name.rpartition('"')[2], after=tic)
        return _Playing(*channel, listener, row, math.ceil(len(clip) / self._samples_per_tic) + 1)


def _take_nearest(earlier: list[_Playing], channel: Channel) -> _Playing | None:
    """Remove and return the sound that has become this channel. The engine keeps their order."""
    name, where = channel
    if earlier and earlier[0].name == name and earlier[0].where == where:
        return earlier.pop(0)
    alike = [index for index, sound in enumerate(earlier) if sound.name == name]
    if len(alike) > 1:
        place = _numbers(where)
        alike.sort(key=lambda index: math.dist(_numbers(earlier[index].where), place))
    return earlier.pop(alike[0]) if alike else None


def _place(where: bytes, listener: bytes | None) -> Place:
    return ON_THE_LISTENER if where == listener else _numbers(where)


def _numbers(where: bytes) -> Place:
    x, height, y = where.split(b",")
    return float(x), float(y), float(height)
