"""The equivalent in torch of each observation wrapper that a policy can carry.

To carry another, add a function to `TRANSLATIONS`.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor

from playsense.agents import images
from playsense.agents.stacking import Stack

Change = Callable[[Any], Any] | Stack
Stage = Change | dict[str, Change]
"""A change to a batch of observations, or to some entries of a dict of them."""

HARMLESS = {
    *("Autoreset", "OrderEnforcing", "PassiveEnvChecker", "TimeLimit", "RepeatAction"),
    *("HumanRendering", "RecordEpisodeStatistics", "RecordVideo", "RenderCollection"),
    *("Monitor", "VecCheckNan", "VecMonitor", "VecVideoRecorder", "DictInfoToList"),
    *("NormalizeReward", "NoopResetEnv", "AddHearing"),
}
"""They leave observations as the game gives them."""


def _filter(wrapper: Any, name: str) -> Stage:
    keys = list(wrapper.filter_keys)
    # A key that nothing after this reads may be absent.
    return lambda observation: {key: observation[key] for key in keys if key in observation}


def _flatten(wrapper: Any, name: str) -> Stage:
    if not isinstance(space := wrapper.env.observation_space, spaces.Dict):
        return _reshape(wrapper, name)
    keys, dtype = list(space), _dtype(wrapper)
    return lambda parts: torch.cat([parts[key].flatten(1).to(dtype) for key in keys], dim=1)


def _reshape(wrapper: Any, name: str) -> Stage:
    shape = wrapper.observation_space.shape
    return lambda batch: batch.reshape(-1, *shape)


def _retype(wrapper: Any, name: str) -> Stage:
    dtype = _dtype(wrapper)
    return lambda batch: batch.to(dtype)


def _rescale(wrapper: Any, name: str) -> Stage:
    dtype = _dtype(wrapper)
    zeros = np.zeros(wrapper.observation_space.shape)
    offset, at_one = (torch.tensor(wrapper.func(x)) for x in (zeros, zeros + 1))
    gain, offset = (at_one - offset).float(), offset.float()
    return lambda batch: (batch.float() * gain + offset).to(dtype)


def _grey(wrapper: Any, name: str) -> Stage:
    shape = wrapper.observation_space.shape
    return lambda batch: images.gymnasium_grey(batch).reshape(-1, *shape)


def _resize(wrapper: Any, name: str) -> Stage:
    return images.area_resize(wrapper.env.observation_space.shape, wrapper.observation_space.shape)


def _warp(wrapper: Any, name: str) -> Stage:
    source, target = wrapper.env.observation_space.shape[:2], wrapper.observation_space.shape
    resize = images.area_resize(source, target)
    return lambda batch: resize(images.opencv_grey(batch))


def _frame_stack(wrapper: Any, name: str) -> Stage:
    def stack(name: str, padding: Any) -> Stack:
        repeats_first = wrapper.padding_type == "reset"
        frame = torch.tensor(np.zeros_like(padding) if repeats_first else padding)
        return Stack(name, wrapper.stack_size, frame, repeats_first)

    if isinstance(padding := wrapper.padding_value, dict):
        return {key: stack(f"{name}_{key}", frame) for key, frame in padding.items()}
    return stack(name, padding)


def _vec_frame_stack(wrapper: Any, name: str) -> Stage:
    def stack(name: str, theirs: Any) -> Stack:
        padding = np.zeros(theirs.observation_space.shape, theirs.observation_space.dtype)
        return Stack(name, theirs.n_stack, torch.tensor(padding), axis=theirs.stack_dimension)

    if parts := getattr(wrapper.stacked_obs, "sub_stacked_observations", None):
        return {key: stack(f"{name}_{key}", part) for key, part in parts.items()}
    return stack(name, wrapper.stacked_obs)


def _normalize(wrapper: Any, name: str) -> Stage:
    limit = getattr(wrapper, "clip_obs", None)

    def standardize(statistics: Any) -> Change:
        mean = torch.tensor(statistics.mean).float()
        spread = torch.tensor(np.sqrt(statistics.var + wrapper.epsilon)).float()
        if limit is None:
            return lambda batch: (batch.float() - mean) / spread
        return lambda batch: ((batch.float() - mean) / spread).clamp(-limit, limit)

    if not getattr(wrapper, "norm_obs", True):
        return {}
    if isinstance(wrapper.obs_rms, dict):
        return {key: standardize(statistics) for key, statistics in wrapper.obs_rms.items()}
    return standardize(wrapper.obs_rms)


def _transpose(wrapper: Any, name: str) -> Stage:
    if wrapper.skip:
        return {}
    keys = getattr(wrapper, "image_space_keys", None)
    return channels_first if keys is None else dict.fromkeys(keys, channels_first)


def channels_first(batch: Tensor) -> Tensor:
    """Return a batch of pictures as torch's convolutions take them."""
    return batch.permute(0, 3, 1, 2)


def _dtype(wrapper: Any) -> torch.dtype:
    return torch.from_numpy(np.zeros(0, wrapper.observation_space.dtype)).dtype


TRANSLATIONS: dict[str, Callable[[Any, str], Stage]] = {
    "DtypeObservation": _retype,
    "FilterObservation": _filter,
    "FlattenObservation": _flatten,
    "FrameStackObservation": _frame_stack,
    "GrayscaleObservation": _grey,
    "NormalizeObservation": _normalize,
    "RescaleObservation": _rescale,
    "ReshapeObservation": _reshape,
    "ResizeObservation": _resize,
    "VecExtractDictObs": lambda wrapper, name: operator.itemgetter(wrapper.key),
    "VecFrameStack": _vec_frame_stack,
    "VecNormalize": _normalize,
    "VecTransposeImage": _transpose,
    "WarpFrame": _warp,
}
"""By class, a function of the wrapper and of a name for any state that it needs."""
