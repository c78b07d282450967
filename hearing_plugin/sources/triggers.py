"""When an emitter on an actor sounds. A new trigger is one more entry in `TRIGGERS`."""

from collections.abc import Callable
from typing import NamedTuple

from hearing_plugin.acoustics.voices import Place

PAUSE_TICS = 6
"""A monster moves in jumps, a few tics apart. It has stopped once it has been still this long."""


class Actor(NamedTuple):
    """One actor, as last seen."""

    place: Place
    is_listener: bool
    still_for: int  # Tics.
    is_new: bool = False
    is_gone: bool = False  # Removed or dead.


class Trigger(NamedTuple):
    """A loop plays for as long as `holds`. Any other sound starts each time that it does."""

    loops: bool
    holds: Callable[[Actor], bool]


TRIGGERS = {
    "loop": Trigger(True, lambda actor: not actor.is_gone),
    "while_moving": Trigger(True, lambda actor: not actor.is_gone and actor.still_for < PAUSE_TICS),
    "on_spawn": Trigger(False, lambda actor: actor.is_new),
    "on_vanish": Trigger(False, lambda actor: actor.is_gone),
}
