"""Which task to play, as the options that the `doom` commands share, and how to imitate."""

from dataclasses import dataclass
from typing import Any, Literal

import gymnasium

from hearing_plugin import TASKS
from playsense.imitation.settings import ImitationSettings

DUEL_LEARNER = ImitationSettings(updates=12_000, memory_units=64, window=8)
RECORDING_LEARNER = ImitationSettings(updates=3_000)


@dataclass(frozen=True, kw_only=True)
class TaskSettings:
    """The task."""

    task: Literal["maze"] = "maze"
    """What to play."""
    size: int = 4
    """Rooms along each side of a maze."""
    time_limit: int = 2100
    """Tics in which to reach the goal."""
    mute: bool = False
    """Silence the audio. In training, this makes a deaf agent."""

    def make(self, split: str, **options: Any) -> gymnasium.Env[Any, Any]:
        """Return the environment, with the maps of the split "train" or "test"."""
        return gymnasium.make(
            TASKS[self.task],
            split=split,
            size=self.size,
            time_limit=self.time_limit,
            mute=self.mute,
            disable_env_checker=True,  # The tests run the full check.
            **options,
        )
