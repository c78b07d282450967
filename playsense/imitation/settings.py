"""The imitation learner's settings."""

from dataclasses import dataclass

from playsense.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class ImitationSettings:
    seed: int = 0
    """Fixes everything random."""
    updates: int = 12_000
    """Steps of gradient descent."""
    batch_size: int = 128
    """Examples in each step."""
    learning_rate: float = 3e-3
    """Adam's peak rate, on a one-cycle schedule."""
    hidden_units: int = 128
    """The width of the two hidden layers."""
    memory_units: int = 0
    """The size of a memory that is carried from step to step. With 0 there is none."""
    window: int = 16
    """With a memory, how many steps in a row are studied together."""
    sparsity: float = 0.02
    """The price of heeding one more colour. It keeps a few examples from teaching coincidences."""

    def check(self) -> None:
        """Raise UsageError for a value that makes no sense."""
        for name in ("updates", "batch_size", "learning_rate", "hidden_units", "window"):
            if not getattr(self, name) > 0:
                raise UsageError(f"{name} must be above 0, not {getattr(self, name)}.")
        for name in ("seed", "memory_units", "sparsity"):
            if not getattr(self, name) >= 0:
                raise UsageError(f"{name} must be 0 or more, not {getattr(self, name)}.")
