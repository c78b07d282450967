"""The voices of one emitter, kept in step with it and with the game."""

import math
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import vizdoom

from hearing_plugin.acoustics.clips import Clip
from hearing_plugin.acoustics.voices import ON_THE_LISTENER, Voices
from hearing_plugin.sources.emitter import Emitter
from hearing_plugin.sources.triggers import PAUSE_TICS, TRIGGERS, Actor

CREEP_PER_TIC = 0.5  # A player slides for seconds after letting go. This slow, it is not moving.
_THE_POINT = -1  # Stands for an actor's id.


class Recording(NamedTuple):
    """A sound as it was when it was read."""

    key: Hashable
    clip: Clip


class Performer:
    """Plays `emitter`, which may be swapped for another with the same sound, actor and trigger."""

    def __init__(self, emitter: Emitter, recording: Recording, voices: Voices) -> None:
        self.emitter, self.recording, self._voices = emitter, recording, voices
        self.forget()

    def forget(self) -> None:
        """Begin an episode, in which all voices have been cleared."""
        self._rows: dict[int, int] = {}  # By the actor's id.
        self._actors: dict[int, Actor] | None = None

    def stop(self) -> None:
        """Fall silent for good."""
        for row in self._rows.values():
            self._voices.stop(row)

    def follow_emitter(self) -> None:
        """Take up the emitter's place, gain and pitch."""
        emitter, voices = self.emitter, self._voices
        if emitter.at is not None:
            x, y, z, *_ = *emitter.at, math.nan
            if not self._rows:
                self._start(_THE_POINT, Actor((x, y, z), False, 0))
            voices.move(self._rows[_THE_POINT], (x, y, z))
        for row in self._rows.values():
            voices.tune(row, emitter.gain, emitter.pitch)
            voices.labels[row] = emitter

    def follow_actors(self, objects: Iterable[vizdoom.Object], tics: int) -> None:
        """Take in the actors of the emitter's class, `tics` after they were last seen."""
        earlier = self._actors or {}
        self._actors, is_first_look = {}, self._actors is None
        for thing in objects:
            actor = _see(thing, earlier.pop(thing.id, None), tics, is_first_look)
            if self.emitter.own or not actor.is_listener:
                self._actors[thing.id] = actor
                self._perform(thing.id, actor)
        for number, actor in earlier.items():
            self._perform(number, actor._replace(is_new=False, is_gone=True))

    def _perform(self, number: int, actor: Actor) -> None:
        trigger, voices = TRIGGERS[self.emitter.trigger], self._voices
        holds = trigger.holds(actor)
        if number in self._rows:
            voices.move(self._rows[number], ON_THE_LISTENER if actor.is_listener else actor.place)
            if trigger.loops and not holds:
                voices.stop(self._rows.pop(number))
            elif not trigger.loops and (holds or voices.has_finished(self._rows[number])):
                voices.release(self._rows.pop(number))
        if holds and number not in self._rows:
            self._start(number, actor)
        if actor.is_gone and number in self._rows:
            voices.release(self._rows.pop(number))

    def _start(self, number: int, actor: Actor) -> None:
        emitter = self.emitter
        self._rows[number] = self._voices.start(
            self.recording.clip,
            ON_THE_LISTENER if actor.is_listener else actor.place,
            emitter,
            gain=emitter.gain,
            pitch=emitter.pitch,
            loops=TRIGGERS[emitter.trigger].loops,
        )


def _see(thing: vizdoom.Object, before: Actor | None, tics: int, is_first_look: bool) -> Actor:
    """Those that are there at the first look did not spawn: the map, or the emitter, began."""
    place = thing.position_x, thing.position_y, thing.position_z
    if before is None:
        is_moving = math.hypot(thing.velocity_x, thing.velocity_y) > CREEP_PER_TIC
        still_for = 0 if is_moving else PAUSE_TICS
        return Actor(place, thing.category == "Self", still_for, is_new=not is_first_look)
    has_moved = math.dist(place[:2], before.place[:2]) > CREEP_PER_TIC * tics
    return Actor(place, before.is_listener, 0 if has_moved else before.still_for + tics)
