"""A replay memory that stores each step once, and makes n-step transitions as it is sampled."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor

from playsense.dqn.network import Tensors


class Transitions(NamedTuple):
    """The target for `action` in `features` is `reward + discount * value(later_features)`."""

    features: Tensors
    action: Tensor
    reward: Tensor
    discount: Tensor
    later_features: Tensors


class Replay:
    """A ring of rows, each an observation's features and what was done on seeing it.

    An episode's last observation has a row too, with no action, so that an episode which merely
    ran out of time can still be valued from where it stopped.
    """

    def __init__(self, size: int, example: Mapping[str, Tensor]) -> None:
        self._size = size
        self._features = {
            name: torch.zeros(size, *batch.shape[1:], dtype=batch.dtype)
            for name, batch in example.items()
        }
        self._action = torch.zeros(size, dtype=torch.int64)
        self._reward = torch.zeros(size)
        self._is_last = torch.zeros(size, dtype=torch.bool)
        self._is_terminal = torch.zeros(size, dtype=torch.bool)
        self._written = torch.tensor(0)

    def add(self, features: Mapping[str, Tensor], action: int, reward: float) -> None:
        """Remember a step. `features` is a batch of one."""
        row = self._write(features)
        self._action[row], self._reward[row] = action, reward
        self._is_last[row] = self._is_terminal[row] = False

    def end_episode(self, features: Mapping[str, Tensor], terminated: bool) -> None:
        """Remember the observation on which an episode ended."""
        row = self._write(features)
        self._is_last[row], self._is_terminal[row] = True, terminated

    def sample(self, count: int, n_step: int, discount: float, device: torch.device) -> Transitions:
        """Return up to `count` transitions, each `n_step` long or cut at its episode's end."""
        written = int(self._written)
        first = torch.randint(max(0, written - self._size), written - n_step, (count,))
        first = first[~self._is_last[first % self._size]]
        rows = (first[:, None] + torch.arange(n_step)) % self._size
        in_episode = self._is_last[rows].cumsum(dim=1) == 0
        length = in_episode.sum(dim=1)
        later = (first + length) % self._size
        reward = (self._reward[rows] * in_episode) @ discount ** torch.arange(n_step).float()
        return Transitions(
            self._features_at(rows[:, 0], device),
            self._action[rows[:, 0]].to(device),
            reward.to(device),
            (discount**length * ~self._is_terminal[later]).to(device),
            self._features_at(later, device),
        )

    def state_dict(self) -> Tensors:
        """Return the memory's own tensors. Writing to them changes it."""
        return {
            **{f"features.{name}": tensor for name, tensor in self._features.items()},
            "action": self._action,
            "reward": self._reward,
            "is_last": self._is_last,
            "is_terminal": self._is_terminal,
            "written": self._written,
        }

    def _write(self, features: Mapping[str, Tensor]) -> int:
        row = int(self._written) % self._size
        for name, column in self._features.items():
            column[row] = features[name][0]
        self._written += 1
        return row

    def _features_at(self, rows: Tensor, device: torch.device) -> Tensors:
        return {name: x.index_select(0, rows).to(device) for name, x in self._features.items()}
