"""All the emitters of one `Hearing`, as they come, change and go."""

import operator
from collections import defaultdict
from collections.abc import Hashable, Sequence

import vizdoom

from hearing_plugin.acoustics.voices import Voices
from hearing_plugin.errors import switched_off
from hearing_plugin.sources.emitter import Emitter
from hearing_plugin.sources.library import Library
from hearing_plugin.sources.performers import Performer, Recording
from hearing_plugin.sources.sounds import fingerprint

_changeable = operator.attrgetter("at", "gain", "pitch")


class Ensemble:
    """Gives each emitter a `Performer`."""

    def __init__(self, library: Library, voices: Voices) -> None:
        self.emitters: tuple[Emitter, ...] = ()
        self._library, self._voices = library, voices
        self._performers: list[Performer] = []
        self._on_actors: list[Performer] = []
        self._followed: Sequence[object] = []

    def assign(self, emitters: tuple[Emitter, ...]) -> None:
        """Replace the emitters. A new one takes over, in mid-sound, from a like one that left."""
        known = {each.emitter: each.recording for each in self._performers}
        recordings = {recording.key: recording for recording in known.values()}
        for emitter in emitters:  # First, so that a bad sound changes nothing.
            if emitter not in known:
                if (key := fingerprint(emitter.sound)) not in recordings:
                    recordings[key] = Recording(key, self._library.clip(emitter.sound))
                known[emitter] = recordings[key]

        def part(emitter: Emitter) -> Hashable:
            return known[emitter].key, emitter.actor, emitter.trigger, emitter.own

        staying: defaultdict[Emitter, list[Performer]] = defaultdict(list)
        leaving: defaultdict[Hashable, list[Performer]] = defaultdict(list)
        wanted = set(emitters)
        for performer in reversed(self._performers):
            emitter = performer.emitter
            (staying[emitter] if emitter in wanted else leaving[part(emitter)]).append(performer)

        self._performers = []
        for emitter in emitters:
            free = staying[emitter] or leaving[part(emitter)]
            performer = free.pop() if free else Performer(emitter, known[emitter], self._voices)
            performer.emitter = emitter
            self._performers.append(performer)
        for performers in (*staying.values(), *leaving.values()):
            for performer in performers:
                performer.stop()
        self.emitters, self._followed = emitters, [None] * len(emitters)
        self._on_actors = [each for each in self._performers if each.emitter.actor is not None]

    def restart(self) -> None:
        """Begin an episode, in which all voices have been cleared."""
        self._followed = [None] * len(self.emitters)
        for performer in self._performers:
            performer.forget()

    def perform(self, state: vizdoom.GameState | None, tics: int) -> None:
        """Set the voices for the `tics` that led to `state`."""
        now = list(map(_changeable, self.emitters))
        if now != self._followed:
            for performer, is_so, was in zip(self._performers, now, self._followed, strict=True):
                if is_so != was:
                    if performer.emitter.actor is not None:  # Only now are the game's files sure.
                        self._library.check_actor(performer.emitter.actor)
                    performer.follow_emitter()
            self._followed = now
        if self._on_actors and state is not None:
            if state.objects is None:
                raise switched_off("objects info")
            by_class = defaultdict(list)
            for thing in state.objects:
                by_class[thing.name.lower()].append(thing)
            for performer in self._on_actors:
                performer.follow_actors(by_class[str(performer.emitter.actor).lower()], tics)
