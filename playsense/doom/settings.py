"""Which task to play, as the options that the `doom` commands share, and how to imitate."""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self

import gymnasium

from hearing_plugin import TASKS
from hearing_plugin.tasks import Cue, Goal
from playsense.errors import UsageError
from playsense.imitation.settings import ImitationSettings

if TYPE_CHECKING:
    TaskName = str
else:
    TaskName = Literal[tuple(TASKS)]

DUEL_LEARNER = ImitationSettings(updates=12_000, memory_units=64, window=8)
RECORDING_LEARNER = ImitationSettings(updates=3_000)

_OWN_OPTIONS = {"maze": ("size",), "five-rooms": ("goal", "cue", "cue_chance")}


@dataclass(frozen=True, kw_only=True)
class TaskSettings:
    """The task."""

    task: TaskName = "maze"
    """What to play."""
    size: int = 4
    """Rooms along each side of a maze."""
    goal: Goal = "any-room"
    """Where the pillar of the five rooms stands."""
    cue: Cue = "binaural"
    """What an agent learns to hear in the five rooms: the pillar, or the voice of the paper."""
    cue_chance: float = 1.0
    """The share of steps on which that is heard."""
    time_limit: int = 2100
    """Tics in which to reach the goal."""
    mute: bool = False
    """Silence the audio. In training, this makes a deaf agent."""
    walls: bool = True
    """Have sound go round walls, and not straight through them."""
    blind: bool = False
    """In training, leave the screen out."""

    def make(self, split: str, **options: Any) -> gymnasium.Env[Any, Any]:
        """Return the environment, with the maps of the split "train" or "test"."""
        own = {name: getattr(self, name) for name in _OWN_OPTIONS.get(self.task, ())}
        for task, names in _OWN_OPTIONS.items():
            for name in names:
                if name not in own and getattr(self, name) != getattr(TaskSettings, name):
                    raise UsageError(f"--{name.replace('_', '-')} goes with --task {task}. Add it.")
        return gymnasium.make(
            TASKS[self.task],
            split=split,
            time_limit=self.time_limit,
            mute=self.mute,
            walls=self.walls,
            disable_env_checker=True,  # The tests run the full check.
            **own,
            **options,
        )

    def for_inputs(self, inputs: Container[str]) -> Self:
        """Return the task with the cue of a policy that has these inputs, unless one was chosen."""
        if self.task != "five-rooms" or self.cue != TaskSettings.cue:
            return self
        cues: dict[str, Cue] = {"audio": "binaural", "pitch": "pitch", "raw": "raw"}
        return replace(self, cue=next((cues[name] for name in cues if name in inputs), "none"))
