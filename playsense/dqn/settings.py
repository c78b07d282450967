"""The settings of the DQN, which are also the options of `playsense doom train`."""

from dataclasses import dataclass
from typing import Literal

from playsense.errors import UsageError

MAX_REPLAY = 2_000_000  # Twice the replay of Mnih et al. 2015, and over 5 GB in the maze.


@dataclass(frozen=True, kw_only=True)
class DQNSettings:
    """Double (van Hasselt et al. 2016), dueling (Wang et al. 2016), n-step Q-learning."""

    steps: int = 150_000
    """Steps of the environment to train for."""
    seed: int = 0
    """Fixes the mazes, the exploration and the first weights."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where to train. `auto` takes CUDA if there is any."""
    learning_rate: float = 5e-4
    """Adam's step size at first. It falls in a straight line to 0."""
    discount: float = 0.95
    """What a reward is worth one step earlier."""
    n_step: int = 3
    """Rewards to sum before trusting the target network (3 in Rainbow, Hessel et al. 2018)."""
    action_gap: float = 0.6
    """The share of its regret that a worse action pays again (Bellemare et al. 2016)."""
    batch_size: int = 64
    """Transitions in an update."""
    update_every: int = 4
    """Steps between updates (as in Mnih et al. 2015)."""
    target_every: int = 1_000
    """Steps between copies to the target network."""
    replay_size: int = 50_000
    """Steps to remember."""
    warm_up: int = 1_000
    """Steps before the first update."""
    exploration_steps: int = 20_000
    """Steps over which the chance of a random action falls from 1 to its final value."""
    final_epsilon: float = 0.02
    """The chance of a random action after that."""
    persistence: float = 0.7
    """The chance that a random action is repeated, to cover more ground (Dabney et al. 2021)."""
    checkpoint_every: int = 10_000
    """Steps between checkpoints."""

    def check(self) -> None:
        """Raise `UsageError` for a setting that cannot work."""
        counts = "steps", "n_step", "batch_size", "update_every", "target_every", "replay_size"
        for name in (*counts, "exploration_steps", "checkpoint_every"):
            self._require(name, getattr(self, name) >= 1, "at least 1")
        for name in ("learning_rate", "discount", "final_epsilon", "persistence", "action_gap"):
            self._require(name, 0 <= getattr(self, name) <= 1, "from 0 to 1")
        self._require("seed", 0 <= self.seed < 2**64, "from 0 to 2**64 - 1")
        self._require("replay_size", self.replay_size > self.n_step + 1, "well above --n-step")
        for name in ("replay_size", "batch_size"):
            self._require(name, getattr(self, name) <= MAX_REPLAY, f"at most {MAX_REPLAY}")

    def epsilon(self, step: int) -> float:
        """Return the chance of a new random action at a step."""
        return max(self.final_epsilon, 1 - step / self.exploration_steps)

    def _require(self, name: str, holds: bool, expected: str) -> None:
        if not holds:
            option = "--" + name.replace("_", "-")
            raise UsageError(f"{option} must be {expected}, not {getattr(self, name)}.")
