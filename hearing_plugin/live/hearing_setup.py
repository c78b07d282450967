"""Which hearing an agent was trained with."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

import vizdoom

from hearing_plugin.checks import check_choice, check_range
from hearing_plugin.hearing import Hearing
from hearing_plugin.live.errors import MatchError
from hearing_plugin.settings import SAMPLE_RATES
from hearing_plugin.sources.emitter import Emitter

MAX_TICS = 350


@dataclass(frozen=True, kw_only=True)
class HearingSetup:
    """The "audio" observation.

    Attributes:
        source: What the agent has heard: our rendering, the engine's own buffer, or both. With
            both, it gets ours unless the game hides positions.
        tics: How much of the latest sound an observation holds.
        emitters: The arguments of each `Emitter`. The sound is None if it has no name.
        options: Other keyword arguments of our `Hearing`.
    """

    source: Literal["ours", "engine", "both"] = "ours"
    sample_rate: int = 22_050
    tics: int = 4
    emitters: list[dict[str, Any]] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_choice("Hearing's source", self.source, ("ours", "engine", "both"), MatchError)
        check_choice("Hearing's sample_rate", self.sample_rate, SAMPLE_RATES, MatchError)
        check_range("Hearing's tics", self.tics, 1, MAX_TICS, MatchError)
        object.__setattr__(self, "sample_rate", int(self.sample_rate))
        parts = [self.options, *self.emitters]
        if not (isinstance(self.emitters, list | tuple) and all(type(p) is dict for p in parts)):
            raise TypeError("hearing's options, and each of its emitters, are keyword arguments")

    @classmethod
    def of(cls, game: vizdoom.DoomGame, frame_skip: int, hearing: Hearing | None) -> Self | None:
        """Describe `hearing`, or else the game's own audio if that is on."""
        if hearing is not None:
            options = asdict(hearing.settings)
            return cls(
                source="engine" if options.pop("engine_audio") else "ours",
                sample_rate=options.pop("sample_rate"),
                tics=frame_skip,
                emitters=[_described(emitter) for emitter in hearing.emitters],
                options=options,
            )
        if game.is_audio_buffer_enabled():
            rate, tics = game.get_audio_sampling_rate(), game.get_audio_buffer_size()
            return cls(source="engine", sample_rate=rate, tics=tics)
        return None

    def make(self, game: vizdoom.DoomGame, source: str) -> Hearing:
        """Give a game that has not started this hearing, from "ours" or "engine"."""
        if source == "engine":
            hearing = Hearing(game, engine_audio=True, sample_rate=self.sample_rate)
            game.set_audio_buffer_size(self.tics)  # The engine shifts all of it every tic.
            return hearing
        try:
            emitters = [Emitter(**emitter) for emitter in self.emitters]
            if all(_is_a_name(emitter.sound) for emitter in emitters):
                return Hearing(game, emitters, sample_rate=self.sample_rate, **self.options)
        except TypeError as error:
            raise MatchError(f"The agent's hearing cannot be made: {error}.") from error
        raise MatchError(
            "The agent was trained with sounds of its author's own, which a policy does not hold.\n"
            "Make that Hearing again, and call play(policy, game, hearing=hearing)."
        )

    def check(self, hearing: Hearing) -> None:
        """Refuse a `Hearing` that lacks what the agent knows. It may have more to hear."""
        source = source_of(hearing)
        given = {(_described(emitter)["sound"], emitter.actor) for emitter in hearing.emitters}
        needed = [(emitter.get("sound"), emitter.get("actor")) for emitter in self.emitters]
        lacks = [f"sample_rate={self.sample_rate}"] * (hearing.sample_rate != self.sample_rate)
        if self.source not in (source, "both"):
            lacks.append(f"engine_audio={self.source == 'engine'}")
        elif source == "ours":
            lacks += [
                f"an emitter of {each[0] or 'a file'}" for each in needed if each not in given
            ]
        if lacks:
            raise MatchError(
                f"The agent does not fit this Hearing: it needs {', and '.join(lacks)}.\n"
                "Give it those, or leave hearing= out and give play() a game that has not started."
            )

    @property
    def samples(self) -> int:
        """The length of an observation."""
        return self.tics * self.sample_rate // vizdoom.DEFAULT_TICRATE


def source_of(hearing: Hearing) -> str:
    """Return "ours" or "engine"."""
    return "engine" if hearing.settings.engine_audio else "ours"


def _described(emitter: Emitter) -> dict[str, Any]:
    return {**asdict(emitter), "sound": emitter.sound if _is_a_name(emitter.sound) else None}


def _is_a_name(sound: object) -> bool:
    """A policy names sounds, and never files: opening one must read nothing else."""
    return isinstance(sound, str) and "." not in sound and not sound.startswith("/")
