"""From the game's raw observation to the model's, as the user's wrappers do it."""

import copy
import operator
from collections.abc import Callable, Mapping
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium import spaces, vector
from gymnasium.wrappers.vector import VectorizeTransformObservation

from hearing_plugin.live.game_setup import GameSetup
from onnx_policy import ExportError
from onnx_policy.network import Tensors
from playsense.agents.stacking import Stack
from playsense.agents.wrappers import HARMLESS, TRANSLATIONS, Change, Stage

Preprocess = Callable[[Any], Any] | Mapping[str, Callable[[Any], Any]]

_LIBRARIES = {"gymnasium", "stable_baselines3", "hearing_plugin"}
_NOT_FOR_OBSERVATIONS = (
    *(gymnasium.ActionWrapper, gymnasium.RewardWrapper),
    *(vector.VectorActionWrapper, vector.VectorRewardWrapper),
)


class Pipeline(torch.nn.Module):
    """All that the layers of an environment do to its observations.

    Attributes:
        first_state: That of its frame stacks.
        replaced: The names of the layers that `preprocess` stands for.
    """

    def __init__(self, layers: list[Any], setup: GameSetup, preprocess: Preprocess | None) -> None:
        super().__init__()
        layers = [_single(layer) for layer in layers]
        stages = [_known(layer, f"frames_{index}", setup) for index, layer in enumerate(layers)]
        names = [type(layer).__name__ for layer in layers]
        unknown = [index for index, stage in enumerate(stages) if stage is None]
        picks = {index: pick for index in unknown if (pick := _pick(layers[index]))}
        lacking = [index for index in unknown if index not in picks]
        given: dict[int, Stage] = {}
        if isinstance(preprocess, Mapping):
            given = {i: preprocess[name] for i, name in enumerate(names) if name in preprocess}
        elif preprocess is not None and (covered := lacking or unknown):
            given = {index: {} for index in range(covered[0], covered[-1])} | {
                covered[-1]: preprocess
            }
        if refused := [index for index in lacking if index not in given]:
            raise _refusal(layers, refused)
        if preprocess is not None and not given:
            raise ExportError(f"preprocess= stands for none of {', '.join(names)}. Leave it out.")
        self.replaced = [names[index] for index in given]
        self._stages = [x for x in (dict(enumerate(stages)) | picks | given).values() if x]
        self._own = torch.nn.ModuleList(x for x in given.values() if isinstance(x, torch.nn.Module))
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


def _single(layer: Any) -> Any:
    return layer.wrapper if isinstance(layer, VectorizeTransformObservation) else layer


def _known(layer: Any, name: str, setup: GameSetup) -> Stage | None:
    kind = type(layer)
    if kind.__module__.partition(".")[0] in _LIBRARIES:
        if kind.__name__ in TRANSLATIONS:
            return TRANSLATIONS[kind.__name__](layer, name)
        if kind.__name__ in HARMLESS:
            return {}
    inner = _inner(layer)
    if inner is None:
        return {} if _is_raw(layer.observation_space, setup) else None
    changes_only_actions = (
        layer.action_space != inner.action_space
        and layer.observation_space == inner.observation_space
    )
    return {} if changes_only_actions or isinstance(layer, _NOT_FOR_OBSERVATIONS) else None


def _is_raw(space: spaces.Space[Any], setup: GameSetup) -> bool:
    raw = setup.inputs()
    return isinstance(space, spaces.Dict) and all(
        isinstance(part, spaces.Text) or raw.get(key) == (part.shape, part.dtype)
        for key, part in space.items()
    )


def _pick(layer: Any) -> Stage | None:
    """Recognise a wrapper of the user's that hands on one entry of a dict, the very same object."""
    if isinstance(layer, gymnasium.ObservationWrapper):
        space = layer.env.observation_space
        if isinstance(space, spaces.Dict) and layer.observation_space in space.values():
            parts: Any = copy.deepcopy(space).sample()
            untouched = copy.deepcopy(parts)
            picked = layer.observation(parts)
            for key, part in parts.items():
                if part is picked and np.array_equal(part, untouched[key]):
                    return operator.itemgetter(key)
    return None


def _inner(layer: Any) -> Any:
    is_bare = isinstance(layer, gymnasium.Env) and not isinstance(layer, gymnasium.Wrapper)
    return None if is_bare else vars(layer).get("venv") or layer.env


def _refusal(layers: list[Any], refused: list[int]) -> ExportError:
    names = " and ".join(type(layers[index]).__name__ for index in refused)
    inner = _inner(layers[refused[0]])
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
