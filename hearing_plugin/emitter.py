"""A sound at a place on the map."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from numbers import Real

from hearing_plugin.errors import HearingError
from hearing_plugin.sounds import Sound

MAP_EDGE = 32_768  # The engine's coordinates end here.
MAX_GAIN = 1000
MAX_EMITTERS = 1024


@dataclass(frozen=True, eq=False)
class Emitter:
    """A sound that loops at a fixed point, from the start of each episode.

    Attributes:
        sound: A WAV, FLAC, OGG or MP3 file, a `(samples, rate)` pair, or a built-in name:
            "beacon" or "noise". Several channels are mixed to one.
        at: Its x and y, in map units.
        gain: What its samples are multiplied by.

    >>> Emitter("beacon", at=(512, 64))
    Emitter(sound='beacon', at=(512.0, 64.0), gain=1.0)
    """

    sound: Sound
    _: KW_ONLY
    at: tuple[float, float]
    gain: float = 1.0

    def __post_init__(self) -> None:
        try:
            x, y = map(float, self.at)
        except (TypeError, ValueError):
            raise HearingError(f"Give an emitter's place as at=(x, y), not {self.at!r}.") from None
        if not (abs(x) <= MAP_EDGE and abs(y) <= MAP_EDGE):
            raise HearingError(f"{self.at} is on no map. Give x and y within {MAP_EDGE} of 0.")
        if not (isinstance(self.gain, Real) and 0 <= float(self.gain) <= MAX_GAIN):
            raise HearingError(f"Give an emitter a gain from 0 to {MAX_GAIN}, not {self.gain}.")
        object.__setattr__(self, "at", (x, y))


def as_emitters(emitters: Iterable[Emitter]) -> tuple[Emitter, ...]:
    """Return the emitters that a user gave, checked."""
    given = tuple(emitters) if isinstance(emitters, Iterable) else None
    if given is None or not all(isinstance(emitter, Emitter) for emitter in given):
        raise HearingError('Give a list of emitters, such as [Emitter("beacon", at=(0, 64))].')
    if len(given) > MAX_EMITTERS:
        raise HearingError(f"Give at most {MAX_EMITTERS} emitters, not {len(given)}.")
    return given
