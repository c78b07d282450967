"""The Q-network: a branch for each sense, one layer that joins them, and a head."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn

from playsense.dqn.branches import HIDDEN, Convolutions, Patches, dense
from playsense.dqn.senses import Cochlea, Hertz, Octaves, Retina, Thumbnail
from playsense.dqn.settings import DQNSettings

Tensors = dict[str, Tensor]
Pathway = tuple[Callable[[], nn.Module], Callable[[Tensor], nn.Module]]

_PATHWAYS: dict[tuple[str, str], Pathway] = {
    ("screen", "patches"): (Retina, Patches),
    ("screen", "convolutions"): (Thumbnail, Convolutions),
    ("audio", "dense"): (Cochlea, dense),
    ("audio", "convolutions"): (Cochlea, Convolutions),
    ("pitch", "dense"): (Octaves, dense),
    ("pitch", "convolutions"): (Hertz, Convolutions),
    ("raw", "dense"): (nn.Identity, dense),
    ("raw", "convolutions"): (nn.Identity, Convolutions),
}
"""The fixed sense and the learned branch, by an observation's name and the settings' choice."""


class QNetwork(nn.Module):
    """Values each action, from raw observations.

    Args:
        example: A batch of observations. "screen" is seen, and "audio", "pitch" or "raw" is heard.
            Any may be left out.
        n_actions: How many actions there are.
    """

    def __init__(
        self, example: Mapping[str, Tensor], n_actions: int, settings: DQNSettings
    ) -> None:
        super().__init__()
        pathways = {
            name: _PATHWAYS[name, settings.sight if name == "screen" else settings.listening]
            for name in example
        }
        self.senses = nn.ModuleDict({name: sense() for name, (sense, _) in pathways.items()})
        features = self.sense(example)
        self.branches = nn.ModuleDict(
            {name: branch(features[name]) for name, (_, branch) in pathways.items()}
        )
        self.trunk = nn.Sequential(nn.Linear(self._joined(features).shape[1], HIDDEN), nn.ReLU())
        self.value = nn.Linear(HIDDEN, 1) if settings.dueling else None
        self.advantage = nn.Linear(HIDDEN, n_actions)
        if self.value is not None:
            # Where rewards are rare, random first values would drown them, and be chased for long.
            for parameter in (*self.value.parameters(), *self.advantage.parameters()):
                nn.init.zeros_(parameter)
        nn.init.constant_((self.value or self.advantage).bias, settings.first_value)

    def sense(self, observation: Mapping[str, Tensor]) -> Tensors:
        """Return the features of raw observations, which training does not change."""
        return {name: sense(observation[name]) for name, sense in self.senses.items()}

    def q_values(self, features: Mapping[str, Tensor]) -> Tensor:
        """Return (batch, actions), from what `sense` gave."""
        hidden = self.trunk(self._joined(features))
        q_values: Tensor = self.advantage(hidden)
        if self.value is not None:
            q_values = self.value(hidden) + q_values - q_values.mean(dim=1, keepdim=True)
        return q_values

    def forward(self, **observation: Tensor) -> Tensors:
        q_values = self.q_values(self.sense(observation))
        return {"action": q_values.argmax(dim=1), "q_values": q_values}

    def _joined(self, features: Mapping[str, Tensor]) -> Tensor:
        return torch.cat([branch(features[name]) for name, branch in self.branches.items()], dim=1)
