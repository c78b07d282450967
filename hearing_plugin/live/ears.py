"""Giving an agent, in a match, the hearing that it was trained with."""

import numpy as np
import vizdoom
from numpy.typing import NDArray

from hearing_plugin import openal
from hearing_plugin.acoustics.scene import Pose, Scene
from hearing_plugin.hearing import Hearing
from hearing_plugin.live.errors import HiddenMatchError
from hearing_plugin.live.hearing_setup import HearingSetup, source_of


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
        self._choices = {source_of(choice): choice for choice in choices}
        if hearing is not None:
            setup.check(hearing)
        self._made = choices if hearing is None else []
        if "ours" in self._choices:
            # Numba compiles or loads its kernels now, and not while the other players wait.
            Scene(setup.sample_rate).render(Pose(0, 0, 0), 1)
        self.recent: NDArray[np.int16] = np.zeros((setup.samples, 2), np.int16)

    def tune_in(self, positions_are_hidden: bool) -> None:
        """Choose the source, which a joiner can do only once it has the host's rules."""
        self.source = "ours" if "ours" in self._choices and not positions_are_hidden else "engine"
        if self.source not in self._choices:
            lack, remedy = "never heard the engine's audio", "play a policy that did, such as duel"
            if self._setup.source == "both" and not openal.is_installed():
                lack, remedy = "needs OpenAL for the engine's audio", "install libopenal1"
            raise HiddenMatchError(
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

    def listen_between(self, state: vizdoom.GameState) -> NDArray[np.int16]:
        """Between decisions, listen only to a user's `Hearing`, which its owner may look into.

        Sound that is rendered tic by tic differs a little, and so then would the agent's play.
        """
        return self.recent[:0] if self._made else self.listen(state)


def _choices(game: vizdoom.DoomGame, setup: HearingSetup) -> list[Hearing]:
    """Return a `Hearing` for each source that the agent knows and this machine can give."""
    if setup.source != "both":
        return [setup.make(game, setup.source)]
    sources = ("ours", "engine") if openal.is_installed() else ("ours",)
    return [setup.make(game, source) for source in sources]
