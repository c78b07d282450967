"""Which hearing an agent was trained with, and giving it that in a match."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

import numpy as np
import vizdoom
from numpy.typing import NDArray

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
        if self.source not in ("ours", "engine", "both"):
            raise MatchError(f"Hearing is 'ours', 'engine' or 'both', not {self.source!r}.")
        if self.sample_rate not in SAMPLE_RATES or self.tics not in range(1, MAX_TICS + 1):
            raise MatchError(f"Give hearing a rate among {SAMPLE_RATES}, and 1 to {MAX_TICS} tics.")

    @classmethod
    def of(cls, game: vizdoom.DoomGame, frame_skip: int, hearing: Hearing | None) -> Self | None:
        """Describe `hearing`, or else the game's own audio if that is on."""
        if hearing is not None:
            emitters = [_described(emitter) for emitter in hearing.emitters]
            return cls(sample_rate=hearing.sample_rate, tics=frame_skip, emitters=emitters)
        if game.is_audio_buffer_enabled():
            rate, tics = game.get_audio_sampling_rate(), game.get_audio_buffer_size()
            return cls(source="engine", sample_rate=rate, tics=tics)
        return None

    @property
    def samples(self) -> int:
        """The length of an observation."""
        return self.tics * self.sample_rate // vizdoom.DEFAULT_TICRATE


class Ears:
    """The latest stretch of sound, as a `HearingSetup` asks. Make it before `game.init()`.

    Args:
        hearing: Listen to this, and make none.

    Attributes:
        source: "ours" or "engine", once `tune_in` has chosen.
        hearing: What gives that sound.
        recent: The "audio" observation.
    """

    source: str
    hearing: Hearing

    def __init__(
        self, game: vizdoom.DoomGame, setup: HearingSetup, hearing: Hearing | None = None
    ) -> None:
        self._setup = setup
        self._choices = _make(game, setup) if hearing is None else {"ours": hearing}
        if hearing is not None and hearing.sample_rate != setup.sample_rate:
            raise MatchError(
                f"The agent hears at {setup.sample_rate} Hz, and this Hearing has a sample_rate "
                f"of {hearing.sample_rate}. Give it the agent's."
            )
        self.recent: NDArray[np.int16] = np.zeros((setup.samples, 2), np.int16)
        self._at_least = setup.tics

    def tune_in(self, positions_are_hidden: bool) -> None:
        """Choose the source, which a joiner can do only once it has the host's rules."""
        self.source = "ours" if "ours" in self._choices and not positions_are_hidden else "engine"
        if self.source not in self._choices:
            lack, remedy = "never heard the engine's audio", "play an agent that did, such as duel"
            if self._setup.source != "ours":
                lack, remedy = "needs OpenAL for the engine's audio", "install it (libopenal1)"
            raise MatchError(
                f"This game has +viz_nocheat, which rules our hearing out, and the agent {lack}.\n"
                f"Remove +viz_nocheat from the host, or {remedy}."
            )
        self.hearing = self._choices[self.source]

    def restart(self) -> None:
        """Begin an episode, whose first sound is that of standing still, as in `AddHearing`."""
        self.hearing.reset()
        self._at_least = self._setup.tics

    def listen(self, state: vizdoom.GameState) -> NDArray[np.int16]:
        """Return the sound since the last call, and add it to `recent`."""
        audio = self.hearing.listen(state, at_least=self._at_least)
        self._at_least = 0
        self.recent = np.concatenate([self.recent, audio])[-len(self.recent) :]
        return audio


def _make(game: vizdoom.DoomGame, setup: HearingSetup) -> dict[str, Hearing]:
    """Return a `Hearing` for each source that the agent knows and this machine can give."""
    choices = {}
    if setup.source != "engine":
        if not all(_is_a_name(emitter.get("sound")) for emitter in setup.emitters):
            raise MatchError(
                "The agent was trained with sounds of its author's own, which a policy does not "
                "hold.\nMake that Hearing again, and call play(policy, game, hearing=hearing)."
            )
        try:
            emitters = [Emitter(**emitter) for emitter in setup.emitters]
            choices["ours"] = Hearing(
                game, emitters, sample_rate=setup.sample_rate, **setup.options
            )
        except TypeError as error:
            raise MatchError(f"The agent's hearing cannot be made: {error}.") from error
    return choices


def _described(emitter: Emitter) -> dict[str, Any]:
    return {**asdict(emitter), "sound": emitter.sound if _is_a_name(emitter.sound) else None}


def _is_a_name(sound: object) -> bool:
    """A policy names sounds, and never files: opening one must read nothing else."""
    return isinstance(sound, str) and "." not in sound and not sound.startswith("/")
