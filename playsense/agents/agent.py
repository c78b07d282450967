"""The whole agent as one module: from the game's raw observation to the engine's buttons."""

import torch
from torch import Tensor

from onnx_policy.network import Tensors
from playsense.agents.buttons import ToButtons
from playsense.agents.draws import Draws
from playsense.agents.models import Model
from playsense.agents.pipeline import Pipeline

NOISE = "noise"

_ENOUGH_NOISE = 4096


class Agent(torch.nn.Module):
    """It is called as `export` calls a module."""

    def __init__(self, pipeline: Pipeline, model: Model, to_buttons: ToButtons) -> None:
        super().__init__()
        self.pipeline, self.model, self.to_buttons = pipeline, model, to_buttons
        self.first_state = pipeline.first_state | model.first_state

    def forward(self, **inputs: Tensor) -> Tensors:
        state = {name: inputs.pop(name) for name in self.first_state}
        action = self._act(inputs, state, Draws(inputs.pop(NOISE, None)))
        outputs = {"buttons": self.to_buttons(action).float(), "action": action}
        return outputs | {f"next_{name}": value for name, value in state.items()}

    def inputs_read(self, raw: Tensors) -> list[str]:
        """Return the names of the observations that it cannot do without, in a batch of one."""
        self._act(raw, self.fresh_state(), Draws(None))

        def is_needed(name: str) -> bool:
            try:
                self._act(
                    {k: x for k, x in raw.items() if k != name}, self.fresh_state(), Draws(None)
                )
            except KeyError:
                return True
            return False

        return list(filter(is_needed, raw))

    def draws_made(self, raw: Tensors) -> int:
        """Return how many random numbers one action takes."""
        draws = Draws(torch.zeros(1, _ENOUGH_NOISE))
        self._act(raw, self.fresh_state(), draws)
        return draws.used

    def fresh_state(self) -> Tensors:
        """Return the state before an episode, as a batch of one."""
        return {name: value[None] for name, value in self.first_state.items()}

    def _act(self, raw: Tensors, state: Tensors, draws: Draws) -> Tensor:
        seen = self.pipeline(raw, state)
        with draws:
            action: Tensor = self.model(seen, state)
        return action
