"""Hearing as a Gymnasium wrapper."""

import copy
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import gymnasium
import numpy as np
import vizdoom
from gymnasium import spaces

from hearing_plugin.errors import HearingError
from hearing_plugin.hearing import Hearing
from hearing_plugin.sources.emitter import Emitter, as_emitters

Observation = dict[str, Any]


class AddHearing(
    gymnasium.ObservationWrapper[Observation, Any, Observation],
    gymnasium.utils.RecordConstructorArgs,
):
    """Adds `obs["audio"]` to a ViZDoom environment: int16 (samples in one step, 2), left first.

    It takes the place of the engine's own audio, which it switches off unless that is needed.
    Wrap the environment before its first `reset`. `emitters` and `settings` are as for `Hearing`.

    Attributes:
        hearing: The `Hearing` that renders the audio.
    """

    def __init__(
        self,
        env: gymnasium.Env[Observation, Any],
        emitters: Iterable[Emitter] = (),
        **settings: Any,
    ) -> None:
        emitters = as_emitters(emitters)
        # The spec gets emitters of its own, which stay put when these move, but not their samples.
        gymnasium.utils.RecordConstructorArgs.__init__(
            self, emitters=tuple(map(copy.copy, emitters)), **settings, _disable_deepcopy=True
        )
        gymnasium.ObservationWrapper.__init__(self, env)
        self._doom: Any = env.unwrapped
        game = getattr(self._doom, "game", None)
        if not (
            isinstance(game, vizdoom.DoomGame) and isinstance(env.observation_space, spaces.Dict)
        ):
            raise HearingError(
                f"AddHearing needs a ViZDoom environment with dict observations, not {env}.\n"
                "Put it next to gymnasium.make, inside any wrapper that flattens observations."
            )
        self._tics: int = env.get_wrapper_attr("frame_skip")
        self._attach(emitters, settings)
        self._samples = self._tics * self.hearing.samples_per_tic
        self.observation_space = spaces.Dict(
            {**env.observation_space.spaces, "audio": audio_space(self._samples)}
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start an episode. Its first audio is one step's worth of standing still."""
        if self.hearing.is_closed:  # ViZDoom's environments can be used again after `close`.
            self._attach(self.hearing.emitters, vars(self.hearing.settings))
        self.hearing.reset()
        return super().reset(seed=seed, options=options)

    def observation(self, observation: Observation) -> Observation:
        """Add the sound of the latest step."""
        audio = self.hearing.listen(getattr(self._doom, "state", None), at_least=self._tics)
        return {**observation, "audio": audio[-self._samples :]}

    def close(self) -> None:
        """End the engine, and remove our temporary files."""
        super().close()
        self.hearing.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy starts afresh, as a copy of ViZDoom's own environment does."""
        return partial(type(self), **vars(self.hearing.settings)), (self.env, self.hearing.emitters)

    def _attach(self, emitters: Iterable[Emitter], settings: Mapping[str, Any]) -> None:
        game = self._doom.game
        had_audio = game.is_audio_buffer_enabled()
        game.set_audio_buffer_enabled(False)  # Hearing switches it on again if it must.
        try:
            self.hearing = Hearing(game, emitters, **settings)
        except Exception:
            game.set_audio_buffer_enabled(had_audio)
            raise
        if self.hearing.settings.engine_audio:
            game.set_audio_buffer_size(self._tics)
        _forget_engine_audio(self._doom)


def _forget_engine_audio(env: Any) -> None:
    """ViZDoom's environment notes what the game gives only once, as it is made."""
    env.audio = False
    env.observation_space.spaces.pop("audio", None)


def audio_space(samples: int) -> spaces.Box:
    """Return the space of stereo audio, as the engine's own environments have it."""
    return spaces.Box(-32768, 32767, (samples, 2), np.int16)
