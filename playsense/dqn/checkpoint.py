"""All that training needs to go on exactly where it stopped, in one safetensors file."""

from dataclasses import dataclass
from pathlib import Path

import safetensors.torch
import torch

from onnx_policy.files import replacing
from playsense.dqn.network import QNetwork, Tensors
from playsense.dqn.replay import Replay
from playsense.errors import UsageError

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
        moving = {
            f"optimizer.{index}.{name}": tensor
            for index, moments in self.optimizer.state_dict()["state"].items()
            for name, tensor in moments.items()
        }
        tensors = {**self._tensors(), **moving, "random": torch.get_rng_state()}
        notes = {"format_version": str(FORMAT_VERSION), "step": str(self.step)}
        with replacing(path) as draft:
            try:
                safetensors.torch.save_file(tensors, draft, notes)
            except safetensors.SafetensorError as error:
                raise UsageError(f"{path} could not be written: {error}") from error

    def load(self, path: Path) -> None:
        """Take on the state that `save` wrote."""
        try:
            with safetensors.safe_open(path, "pt") as file:
                notes, saved = file.metadata(), {n: file.get_tensor(n) for n in file.keys()}  # noqa: SIM118
            if int(notes["format_version"]) > FORMAT_VERSION:
                raise UsageError(f"{path} was written by a newer playsense. Upgrade to resume it.")
            for name, tensor in self._tensors().items():
                tensor.copy_(saved[name])
        except (safetensors.SafetensorError, KeyError, TypeError, RuntimeError) as error:
            raise UsageError(
                f"{path} is damaged, or is not a checkpoint of this run. Train in a new folder."
            ) from error
        optimizer = self.optimizer.state_dict()
        for key, tensor in saved.items():
            if key.startswith("optimizer."):
                _, index, name = key.split(".")
                optimizer["state"].setdefault(int(index), {})[name] = tensor.clone()
        self.optimizer.load_state_dict(optimizer)
        torch.set_rng_state(saved["random"])
        self.step = int(notes["step"])

    def _tensors(self) -> Tensors:
        parts = {
            "network": self.network.state_dict(),
            "target": self.target.state_dict(),
            "replay": self.replay.state_dict(),
        }
        return {f"{part}.{name}": x for part, state in parts.items() for name, x in state.items()}
