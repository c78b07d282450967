"""Which hearing an agent was trained with, and giving it that in a match."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

import numpy as np
import vizdoom
from numpy.typing import NDArray

from hearing_plugin import openal
from hearing_plugin.acoustics.scene import Pose, Scene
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
        choices = _choices(game, setup) if hearing is None else [hearing]
        self._choices = {_source_of(choice): choice for choice in choices}
        if hearing is not None and hearing.sample_rate != setup.sample_rate:
            raise MatchError(
                f"The agent hears at {setup.sample_rate} Hz, and this Hearing has a sample_rate "
                f"of {hearing.sample_rate}. Give it the agent's."
            )
        self._made = choices if hearing is None else []
        if "ours" in self._choices:
            # Numba compiles or loads its kernels now, and not while the other players wait.
            Scene(setup.sample_rate).render(Pose(0, 0, 0), 1)
        self.recent: NDArray[np.int16] = np.zeros((setup.samples, 2), np.int16)

    def tune_in(self, positions_are_hidden: bool) -> None:
        """Choose the source, which a joiner can do only once it has the host's rules."""
        self.source = "ours" if "ours" in self._choices and not positions_are_hidden else "engine"
        if self.source not in self._choices:
            lack, remedy = "never heard the engine's audio", "play an agent that did, such as duel"
            if self._setup.source == "both" and not openal.is_installed():
                lack, remedy = "needs OpenAL for the engine's audio", "install libopenal1"
            raise MatchError(
                f"This game has +viz_nocheat, which rules our hearing out, and the agent {lack}.\n"
                f"Remove +viz_nocheat from the host, or {remedy}."
            )
        self.hearing = self._choices[self.source]
        self.restart()

    def restart(self) -> None:
        """Begin an episode with the sound of standing still, as `AddHearing` does.

        This is the slow call, which reads the map, so no decision has to wait for that.
        """
        self.hearing.reset()
        self.recent = self.hearing.listen(at_least=self._setup.tics)[-len(self.recent) :]

    def close(self) -> None:
        """Remove the files of the hearing that was made here."""
        for hearing in self._made:
            hearing.close()

    def listen(self, state: vizdoom.GameState) -> NDArray[np.int16]:
        """Return the sound since the last call, and add it to `recent`."""
        audio = self.hearing.listen(state)
        self.recent = np.concatenate([self.recent, audio])[-len(self.recent) :]
        return audio


def _choices(game: vizdoom.DoomGame, setup: HearingSetup) -> list[Hearing]:
    """Return a `Hearing` for each source that the agent knows and this machine can give."""
    if setup.source != "both":
        return [setup.make(game, setup.source)]
    sources = ("ours", "engine") if openal.is_installed() else ("ours",)
    return [setup.make(game, source) for source in sources]


def _source_of(hearing: Hearing) -> str:
    return "engine" if hearing.settings.engine_audio else "ours"


def _described(emitter: Emitter) -> dict[str, Any]:
    return {**asdict(emitter), "sound": emitter.sound if _is_a_name(emitter.sound) else None}


def _is_a_name(sound: object) -> bool:
    """A policy names sounds, and never files: opening one must read nothing else."""
    return isinstance(sound, str) and "." not in sound and not sound.startswith("/")
