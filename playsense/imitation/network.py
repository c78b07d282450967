"""The imitator: its senses, one small network over them all, a memory if asked, and its heads."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn

from playsense.imitation.heads import Head
from playsense.imitation.senses import Sense
from playsense.imitation.settings import ImitationSettings

Tensors = dict[str, Tensor]

MEMORY = "memory"

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "silu": nn.functional.silu,
    "relu": nn.functional.relu,
}


class Imitator(nn.Module):
    """A whole policy, from raw observations to what each head predicts, under the head's name.

    With `settings.memory_units` it also takes "memory" and gives "next_memory".

    Args:
        example: A batch of observations, for their shapes.
    """

    def __init__(
        self,
        senses: Mapping[str, Sense],
        heads: Mapping[str, Head],
        example: Mapping[str, Tensor],
        settings: ImitationSettings,
    ) -> None:
        super().__init__()
        self.senses, self.heads = dict(senses), dict(heads)
        self._parts = nn.ModuleList([*senses.values(), *heads.values()])
        self.eval()
        self._shapes = {name: x.shape[1:] for name, x in self._encode(self.sense(example)).items()}
        hidden, self.memory_units = settings.hidden_units, settings.memory_units
        self.activation = _ACTIVATIONS[settings.activation]
        self.first = nn.Linear(sum(shape.numel() for shape in self._shapes.values()), hidden)
        self.cell = nn.GRUCell(hidden, self.memory_units) if self.memory_units else None
        self.second = nn.Linear(hidden + self.memory_units, hidden)
        self.last = nn.ModuleList(
            nn.Linear(self._shapes[head.reads][-1] if head.reads else hidden, head.size)
            for head in heads.values()
        )

    def forward(self, **inputs: Tensor) -> Tensors:
        return self.decide(self.sense(inputs), inputs.get(MEMORY))

    def first_state(self) -> Tensors:
        """Return one player's memory at birth, for `export`'s `state`. It may be empty."""
        return {MEMORY: torch.zeros(self.memory_units)} if self.cell else {}

    def learned_state(self) -> Tensors:
        """Return the very tensors that training may change, by name."""
        fixed = [sense.fixed.state_dict(keep_vars=True) for sense in self.senses.values()]
        frozen = {id(tensor) for each in fixed for tensor in each.values()}
        state = self.state_dict(keep_vars=True)
        return {name: x.detach() for name, x in state.items() if id(x) not in frozen}

    def sense(self, observations: Mapping[str, Tensor]) -> Tensors:
        """Return the features of a batch by sense. Training does not change them."""
        return {
            name: sense.fixed(*(observations[each] for each in sense.inputs))
            for name, sense in self.senses.items()
        }

    def decide(self, features: Mapping[str, Tensor], memory: Tensor | None = None) -> Tensors:
        """Take one step for a batch of players, from what `sense` gave."""
        hidden = self._join(self._encode(features))
        outputs = {}
        if self.cell is not None:
            outputs[f"next_{MEMORY}"] = memory = self.cell(hidden, memory)
            hidden = torch.cat([hidden, memory], dim=1)
        hidden = self.activation(self.second(hidden))
        for (name, head), layer in zip(self.heads.items(), self.last, strict=True):
            if head.reads is None:
                outputs[name] = head(layer(hidden))
        return outputs

    def unroll(
        self, features: Mapping[str, Tensor], is_first: Tensor, memory: Tensor
    ) -> tuple[Tensors, Tensor]:
        """Return each head's raw scores over windows of steps, and the memory after each step.

        Args:
            features: (steps * windows, ...), with the first steps of all windows first.
            is_first: (steps, windows), true where an episode begins.
            memory: (windows, units), before the first step.
        """
        encoded = self._encode(features)
        hidden = self._join(encoded)
        memories = []
        for now, is_born in zip(hidden.unflatten(0, is_first.shape), is_first, strict=True):
            if self.cell is not None:
                memory = self.cell(now, memory * ~is_born[:, None])
            memories.append(memory)
        remembered = torch.cat(memories)
        hidden = self.activation(self.second(torch.cat([hidden, remembered], dim=1)))
        scores = {
            name: layer(encoded[head.reads] if head.reads else hidden)
            for (name, head), layer in zip(self.heads.items(), self.last, strict=True)
        }
        return scores, remembered

    def reliance(self) -> Tensor:
        """How strongly each group of the sparse senses is wired in, (groups,)."""
        weights = self.first.weight.split([shape.numel() for shape in self._shapes.values()], dim=1)
        norms = [
            torch.linalg.vector_norm(block.unflatten(1, (shape[0], -1)), dim=(0, 2))
            for block, (name, shape) in zip(weights, self._shapes.items(), strict=True)
            if self.senses[name].sparse
        ]
        return torch.cat([torch.empty(0), *norms])

    def _encode(self, features: Mapping[str, Tensor]) -> Tensors:
        return {name: sense.learned(features[name]).float() for name, sense in self.senses.items()}

    def _join(self, encoded: Tensors) -> Tensor:
        joined = torch.cat([each.flatten(1) for each in encoded.values()], dim=1)
        return self.activation(self.first(joined))
