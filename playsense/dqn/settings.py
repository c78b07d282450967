"""The settings of the DQN, which are also the options of `playsense doom train`."""

import math
from dataclasses import dataclass
from typing import Literal

from playsense.ranges import require_fields_within

CHECKPOINT = "checkpoint.safetensors"
MAX_REPLAY = 2_000_000  # Twice the replay of Mnih et al. 2015, and over 5 GB in the maze.


@dataclass(frozen=True, kw_only=True)
class DQNSettings:
    """Deep Q-learning. The defaults suit the maze."""

    steps: int = 150_000
    """Steps of the environment to train for."""
    seed: int = 0
    """Fixes the mazes, the exploration and the first weights."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where to train. `auto` takes CUDA if there is any."""
    sight: Literal["patches", "convolutions"] = "patches"
    """What reads the screen: a narrow branch, or the layers of Woubie et al. 2019."""
    listening: Literal["dense", "convolutions"] = "dense"
    """What reads the sound: one layer, or those of Woubie et al. 2019."""
    dueling: bool = True
    """Learn the value of a place apart from those of its actions (Wang et al. 2016)."""
    double: bool = True
    """Pick the later action with one network, and value it with the other (van Hasselt 2016)."""
    optimizer: Literal["adam", "rmsprop"] = "adam"
    """What takes the steps of gradient descent."""
    loss: Literal["huber", "squared"] = "huber"
    """What an error costs."""
    max_gradient_norm: float | None = 10.0
    """A longer gradient is cut to this (10 in Wang et al. 2016)."""
    learning_rate: float = 5e-4
    """The step size at first."""
    anneal: bool = True
    """Have the step size fall in a straight line to 0."""
    reward_scale: float = 1.0
    """What rewards are multiplied by. Values are learned best when they are of order 1."""
    first_value: float = 0.0
    """What each action is taken to be worth at first, in scaled rewards."""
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
        counts = "steps", "n_step", "update_every", "target_every"
        shares = "learning_rate", "discount", "final_epsilon", "persistence", "action_gap"
        ranges: dict[str, tuple[float, float]] = {
            **dict.fromkeys((*counts, "exploration_steps", "checkpoint_every"), (1, math.inf)),
            **dict.fromkeys(shares, (0, 1)),
            **dict.fromkeys(("reward_scale", "max_gradient_norm"), (1e-9, 10**9)),
            "first_value": (-(10**9), 10**9),
            "seed": (0, 2**64 - 1),
            "batch_size": (1, MAX_REPLAY),
            "replay_size": (self.n_step + 2, MAX_REPLAY),
        }
        require_fields_within(self, ranges)

    def epsilon(self, step: int) -> float:
        """Return the chance of a new random action at a step."""
        return max(self.final_epsilon, 1 - step / self.exploration_steps)

    def learning_rate_at(self, step: int) -> float:
        """Return the step size at a step."""
        return self.learning_rate * (1 - self.anneal * step / self.steps)
