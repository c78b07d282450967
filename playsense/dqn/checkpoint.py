"""All that training needs to go on exactly where it stopped, in one safetensors file."""

from dataclasses import dataclass
from pathlib import Path

import torch

from playsense.dqn.network import QNetwork, Tensors
from playsense.dqn.replay import Replay
from playsense.tensor_files import (
    moments_of,
    prefixed,
    reading_tensors,
    restore_moments,
    under,
    write_tensors,
)

FORMAT_VERSION = 1


@dataclass
class TrainingState:
    """A learner between two episodes."""

    network: QNetwork
    target: QNetwork
    optimizer: torch.optim.Optimizer
    replay: Replay
    step: int = 0

    def save(self, path: Path) -> None:
        """Write the state, and torch's random state with it."""
        tensors = self._tensors() | prefixed(optimizer=moments_of(self.optimizer))
        tensors["random"] = torch.get_rng_state()
        write_tensors(path, tensors, FORMAT_VERSION, step=str(self.step))

    def load(self, path: Path) -> None:
        """Take on the state that `save` wrote."""
        with reading_tensors(path, FORMAT_VERSION, "Train in a new folder.") as (saved, notes):
            for name, tensor in self._tensors().items():
                tensor.copy_(saved[name])
            restore_moments(self.optimizer, under("optimizer", saved))
            torch.set_rng_state(saved["random"])
            self.step = int(notes["step"])

    def _tensors(self) -> Tensors:
        return prefixed(
            network=self.network.state_dict(),
            target=self.target.state_dict(),
            replay=self.replay.state_dict(),
        )
