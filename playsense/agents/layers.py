"""Telling what one layer of an environment does to observations."""

import copy
import operator
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces, vector
from gymnasium.wrappers.vector import VectorizeTransformObservation

from hearing_plugin.live.game_setup import GameSetup
from playsense.agents.wrappers import HARMLESS, TRANSLATIONS, Stage

_LIBRARIES = {"gymnasium", "stable_baselines3", "hearing_plugin"}
_NOT_FOR_OBSERVATIONS = (
    *(gymnasium.ActionWrapper, gymnasium.RewardWrapper),
    *(vector.VectorActionWrapper, vector.VectorRewardWrapper),
)


def single(layer: Any) -> Any:
    """Return the wrapper that a vector wrapper applies to each copy, or else the layer itself."""
    return layer.wrapper if isinstance(layer, VectorizeTransformObservation) else layer


def translate(layer: Any, name: str, setup: GameSetup) -> Stage | None:
    """Return what a layer does to observations: {} for nothing, and None if that is unknown."""
    kind = type(layer)
    if kind.__module__.partition(".")[0] in _LIBRARIES:
        if kind.__name__ in TRANSLATIONS:
            return TRANSLATIONS[kind.__name__](layer, name)
        if kind.__name__ in HARMLESS:
            return {}
    inner = inside(layer)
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


def as_pick(layer: Any) -> Stage | None:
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


def inside(layer: Any) -> Any:
    """Return what a wrapper wraps, or None for a bare environment."""
    is_bare = isinstance(layer, gymnasium.Env) and not isinstance(layer, gymnasium.Wrapper)
    return None if is_bare else vars(layer).get("venv") or layer.env
