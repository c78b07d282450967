"""The imitation learner's settings."""

from dataclasses import dataclass
from typing import Literal

from playsense.ranges import MAX_SEED, require_fields_within

MAX_EXAMPLES = 10_000_000  # torch draws from no more than 2**24.

_RANGES = {
    "seed": (0, MAX_SEED),
    "updates": (1, 10**9),
    "batch_size": (1, 65_536),
    "learning_rate": (1e-9, 1),
    "hidden_units": (1, 8192),
    "memory_units": (0, 4096),
    "window": (1, 4096),
    "modes": (1, 64),
    "sparsity": (0, 100),
}


@dataclass(frozen=True, kw_only=True)
class ImitationSettings:
    seed: int = 0
    """Fixes everything random."""
    updates: int = 12_000
    """Steps of gradient descent."""
    batch_size: int = 128
    """Examples in each step."""
    learning_rate: float = 3e-3
    """The highest that it gets."""
    optimiser: Literal["adam", "sgd"] = "adam"
    """Adam on a one-cycle schedule, or SGD with momentum at a rate that falls as a cube."""
    hidden_units: int = 128
    """The width of the two hidden layers."""
    activation: Literal["silu", "relu"] = "silu"
    """What follows each of them."""
    memory_units: int = 0
    """The size of a memory that is carried from step to step. With 0 there is none."""
    window: int = 16
    """With a memory, how many steps in a row are studied together."""
    modes: int = 1
    """How many different answers a command's parameters may have in one scene."""
    sparsity: float = 0.02
    """The price of heeding one more colour. It keeps a few examples from teaching coincidences."""

    def check(self) -> None:
        """Raise UsageError for a value that makes no sense."""
        require_fields_within(self, _RANGES)


PAPER = ImitationSettings(
    updates=13_000,
    learning_rate=0.01,
    optimiser="sgd",
    activation="relu",
    batch_size=50,
    hidden_units=256,
    sparsity=0.0,
)
"""Floyd, Turner and Aha (2017). They give neither the batch size nor the width of the layers."""
