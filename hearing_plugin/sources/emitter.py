"""A sound at a place on the map, or on actors."""

import contextlib
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from hearing_plugin.checks import check_choice, check_range
from hearing_plugin.errors import HearingError
from hearing_plugin.sources.sounds import Sound
from hearing_plugin.sources.triggers import TRIGGERS

MAP_EDGE = 32_768  # The engine's coordinates end here.
MAX_EMITTERS = 1024
RANGES = {"gain": (0.0, 1000.0), "pitch": (0.0625, 16.0)}


@dataclass(eq=False)
class Emitter:
    """A sound, and where it plays: give either `at` or `actor`.

    `at`, `gain` and `pitch` can be assigned while the game runs.

    Attributes:
        sound: A WAV, FLAC, OGG or MP3 file; a `(samples, rate)` pair; a built-in name, "beacon",
            "footsteps" or "noise"; or a sound of the game's WADs, such as "weapons/pistol".
        at: The x and y at which it loops, in map units, and a height if it is not the player's.
        actor: A class of actor, such as "DoomImp". Each one of them makes the sound.
        trigger: When it does: "loop", "while_moving", "on_spawn" or "on_vanish".
        own: Whether the listener makes it too, if it is such an actor.
        gain: What its samples are multiplied by.
        pitch: How fast it plays: 2 is an octave up.

    >>> alarm = Emitter("beacon", at=(512, 64))
    >>> alarm.at, alarm.pitch = (0, 0, 128), 1.5
    >>> alarm.at
    (0.0, 0.0, 128.0)
    """

    sound: Sound
    _: KW_ONLY
    at: tuple[float, ...] | None = None
    actor: str | None = None
    trigger: str = "loop"
    own: bool = True
    gain: float = 1.0
    pitch: float = 1.0

    def __post_init__(self) -> None:
        if (self.at is None) == (self.actor is None):
            raise HearingError('Give an emitter either at=(x, y), or an actor such as "DoomImp".')
        if not isinstance(self.actor, str | None):
            raise HearingError(f'Give one class of actor, such as "DoomImp", not {self.actor!r}.')
        check_choice("trigger", self.trigger, TRIGGERS)
        if self.actor is None and self.trigger != "loop":
            raise HearingError(f"The trigger {self.trigger} needs an actor, in place of at=.")

    def __setattr__(self, name: str, value: Any) -> None:
        if name in RANGES:
            check_range(name, value, *RANGES[name])
        elif name == "at" and vars(self).get("at", value) is not None:
            value = _as_place(value)
        elif name in vars(self) or name not in self.__dataclass_fields__:
            raise HearingError(f"This emitter's {name} cannot be set. Add another in its place.")
        super().__setattr__(name, value)


def _as_place(at: Any) -> tuple[float, ...]:
    place: tuple[float, ...] = ()
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        place = tuple(map(float, at))
    if len(place) not in (2, 3) or isinstance(at, str):
        raise HearingError(f"Give an emitter's place as at=(x, y) or (x, y, height), not {at!r}.")
    if not all(abs(number) <= MAP_EDGE for number in place):
        raise HearingError(f"{at} is on no map. Give numbers within {MAP_EDGE} of 0.")
    return place


def as_emitters(emitters: Iterable[Emitter]) -> tuple[Emitter, ...]:
    """Return the emitters that a user gave, checked."""
    given = tuple(emitters) if isinstance(emitters, Iterable) else None
    if given is None or not all(isinstance(emitter, Emitter) for emitter in given):
        raise HearingError('Give a list of emitters, such as [Emitter("beacon", at=(0, 64))].')
    check_range("The number of emitters", len(given), 0, MAX_EMITTERS)
    return given
