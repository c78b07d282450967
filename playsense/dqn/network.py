"""The Q-network: a branch for each sense, and a dueling head."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from playsense.dqn.senses import Cochlea, Retina

Tensors = dict[str, Tensor]

HIDDEN = 128


class QNetwork(nn.Module):
    """Values each action, from raw observations.

    Args:
        example: A batch of observations. "screen" is seen, and "audio" is heard; either may be
            left out.
        n_actions: How many actions there are.
    """

    def __init__(self, example: Mapping[str, Tensor], n_actions: int) -> None:
        super().__init__()
        self.senses = nn.ModuleDict({name: _SENSES[name][0]() for name in example})
        features = self.sense(example)
        self.branches = nn.ModuleDict({name: _SENSES[name][1](features[name]) for name in example})
        self.trunk = nn.Sequential(nn.Linear(self._joined(features).shape[1], HIDDEN), nn.ReLU())
        self.value = nn.Linear(HIDDEN, 1)
        self.advantage = nn.Linear(HIDDEN, n_actions)
        # Where rewards are rare, random first values would drown them, and be chased for long.
        for parameter in (*self.value.parameters(), *self.advantage.parameters()):
            nn.init.zeros_(parameter)

    def sense(self, observation: Mapping[str, Tensor]) -> Tensors:
        """Return the features of raw observations, which training does not change."""
        return {name: sense(observation[name]) for name, sense in self.senses.items()}

    def q_values(self, features: Mapping[str, Tensor]) -> Tensor:
        """Return (batch, actions), from what `sense` gave."""
        hidden = self.trunk(self._joined(features))
        advantage = self.advantage(hidden)
        q_values: Tensor = self.value(hidden) + advantage - advantage.mean(dim=1, keepdim=True)
        return q_values

    def forward(self, **observation: Tensor) -> Tensors:
        q_values = self.q_values(self.sense(observation))
        return {"action": q_values.argmax(dim=1), "q_values": q_values}

    def _joined(self, features: Mapping[str, Tensor]) -> Tensor:
        return torch.cat([branch(features[name]) for name, branch in self.branches.items()], dim=1)


class _Sight(nn.Module):
    """Describes each square patch of pixels in the same way, and then the whole of them.

    That is a convolution whose stride is its size. On a CPU it trains several times faster as a
    matrix product.
    """

    PATCH = 4
    CHANNELS = 8
    WIDTH = 16  # Wider, it learns the few rewarded episodes by heart before it learns to listen.

    def __init__(self, example: Tensor) -> None:
        super().__init__()
        _, patches, patch_size = self._patches(example).shape
        self.layers = nn.Sequential(
            nn.Linear(patch_size, self.CHANNELS),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(patches * self.CHANNELS, self.WIDTH),
            nn.ReLU(),
        )

    def forward(self, pixels: Tensor) -> Tensor:
        seen: Tensor = self.layers(self._patches(pixels).float() / 128 - 0.75)
        return seen

    def _patches(self, pixels: Tensor) -> Tensor:
        grid = pixels.flatten(2).unflatten(2, (pixels.shape[2] // self.PATCH, -1))
        patches: Tensor = grid.unflatten(1, (-1, self.PATCH)).transpose(2, 3).flatten(3)
        return patches.flatten(1, 2)


def _listening(example: Tensor) -> nn.Module:
    return nn.Sequential(nn.Linear(example.shape[1], HIDDEN), nn.ReLU())


_SENSES = {"screen": (Retina, _Sight), "audio": (Cochlea, _listening)}
