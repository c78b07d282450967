"""The engine's own audio, cut into the same stretches as ours."""

import numpy as np
import vizdoom
from numpy.typing import NDArray

from hearing_plugin import openal
from hearing_plugin.errors import switched_off

BUFFER_TICS = 70  # It must be set before the game starts, when the frame skip is not known.


class EngineAudio:
    """Switches the audio buffer of a game on, before it starts."""

    def __init__(self, game: vizdoom.DoomGame, sample_rate: int) -> None:
        openal.switch_on(game, "engine_audio=True")
        game.set_audio_sampling_rate(getattr(vizdoom.SamplingRate, f"SR_{sample_rate}"))
        game.set_audio_buffer_size(max(BUFFER_TICS, game.get_audio_buffer_size()))
        self._game, self._sample_rate = game, sample_rate

    def latest(self, state: vizdoom.GameState | None, tics: int) -> NDArray[np.int16]:
        """Return the last `tics`. Those that the engine does not give are silent."""
        audio = np.zeros((tics * self._sample_rate // vizdoom.DEFAULT_TICRATE, 2), np.int16)
        if state is not None and tics:
            buffer = state.audio_buffer
            if buffer is None or self._game.get_audio_sampling_rate() != self._sample_rate:
                raise switched_off("audio buffer")
            audio[-len(buffer) :] = buffer[-len(audio) :]
        return audio
