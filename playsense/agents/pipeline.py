"""From the game's raw observation to the model's, as the user's wrappers do it."""

from collections.abc import Callable, Mapping
from typing import Any

from gymnasium import spaces
from torch import nn

from hearing_plugin.live.game_setup import GameSetup
from onnx_policy import ExportError
from onnx_policy.network import Tensors, copied
from playsense.agents.layers import as_pick, inside, single, translate
from playsense.agents.stacking import Stack
from playsense.agents.wrappers import Change, Stage

Preprocess = Callable[[Any], Any] | Mapping[str, Callable[[Any], Any]]


class Pipeline(nn.Module):
    """All that the layers of an environment do to its observations.

    Attributes:
        first_state: That of its frame stacks.
        replaced: The names of the layers that `preprocess` stands for.
    """

    def __init__(self, layers: list[Any], setup: GameSetup, preprocess: Preprocess | None) -> None:
        super().__init__()
        layers = [single(layer) for layer in layers]
        stages = {i: translate(layer, f"frames_{i}", setup) for i, layer in enumerate(layers)}
        unknown = [index for index, stage in stages.items() if stage is None]
        stages |= {index: as_pick(layers[index]) for index in unknown}
        lacking = [index for index in unknown if stages[index] is None]
        given = {} if preprocess is None else _placed(preprocess, layers, lacking or unknown)
        if refused := [index for index in lacking if index not in given]:
            raise _refusal(layers, refused)
        self.replaced = [type(layers[index]).__name__ for index in given]
        self._stages = [stage for stage in (stages | given).values() if stage]
        self._own = nn.ModuleList(stage for stage in self._stages if isinstance(stage, nn.Module))
        self.first_state: Tensors = {}
        for stage in self._stages:
            for change in stage.values() if isinstance(stage, dict) else [stage]:
                if isinstance(change, Stack):
                    self.first_state |= change.first_state()

    def forward(self, observation: Any, state: Tensors) -> Any:
        """Return what the model is given, and put the next values in `state`."""

        def apply(change: Change, value: Any) -> Any:
            return change.push(value, state) if isinstance(change, Stack) else change(value)

        for stage in self._stages:
            if isinstance(stage, dict):
                observation = observation | {k: apply(stage[k], observation[k]) for k in stage}
            else:
                observation = apply(stage, observation)
        return observation


def _placed(preprocess: Preprocess, layers: list[Any], unknown: list[int]) -> dict[int, Stage]:
    """Return the user's functions by the index of the layer that each stands for."""
    names = [type(layer).__name__ for layer in layers]
    places: dict[int, Stage] = {}
    if isinstance(preprocess, Mapping):
        places = {index: preprocess[name] for index, name in enumerate(names) if name in preprocess}
    elif unknown:
        places = {index: {} for index in range(unknown[0], unknown[-1])}
        places[unknown[-1]] = preprocess
    if not places:
        raise ExportError(f"preprocess= stands for none of {', '.join(names)}. Leave it out.")
    return {i: copied(x).cpu() if isinstance(x, nn.Module) else x for i, x in places.items()}


def _refusal(layers: list[Any], refused: list[int]) -> ExportError:
    names = " and ".join(type(layers[index]).__name__ for index in refused)
    inner = inside(layers[refused[0]])
    takes = _described(inner) if inner else "the game's buffers, as {'screen': ...}"
    return ExportError(
        f"A policy cannot carry {names}. Nothing was written.\n"
        f"Pass the equivalent as preprocess=: a torch function from a batch of {takes} to one of "
        f"{_described(layers[refused[-1]])}. For a wrapper that leaves observations alone, "
        "that is lambda x: x."
    )


def _described(layer: Any) -> str:
    space = getattr(layer, "single_observation_space", layer.observation_space)
    if isinstance(space, spaces.Dict):
        return "{" + ", ".join(f"{k!r}: {x.dtype} {x.shape}" for k, x in space.items()) + "}"
    return f"{space.dtype} {space.shape}"
