"""From the model's action to the engine's buttons, found by pressing and watching the engine.

Action numbers mean other buttons in every library, and any wrapper may change them again. Asking
the engine is right whatever lies between.
"""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor

from onnx_policy import ExportError
from playsense.agents.environment import Environment

ToButtons = Callable[[Tensor], Tensor]

_MAX_COMBINATIONS = 256  # With more, each part of an action is taken to press its own buttons.
_NUDGE = 1 / 64
_FAR = 1e4
_TRIALS = 64


def discover(env: Environment) -> ToButtons:
    """Return the function from a batch of actions to float32 (batch, buttons)."""
    match space := env.action_space:
        case spaces.Discrete():
            return _table(env, [int(space.n)], [int(space.start)])
        case spaces.MultiDiscrete():
            return _table(env, space.nvec.ravel().tolist(), space.start.ravel().tolist())
        case spaces.MultiBinary():
            return _table(env, [2] * math.prod(space.shape), [0] * math.prod(space.shape))
    return _linear(env)


def _table(env: Environment, sizes: list[int], starts: list[int]) -> ToButtons:
    def press(choices: Any) -> Tensor:
        return torch.from_numpy(env.press(np.add(choices, starts).reshape(env.action_space.shape)))

    def choices(action: Tensor) -> Tensor:
        return action.long().reshape(-1, len(sizes)) - torch.tensor(starts)

    if len(sizes) == 1 or math.prod(sizes) <= _MAX_COMBINATIONS:
        whole = torch.stack([press(each) for each in itertools.product(*map(range, sizes))])
        strides = torch.tensor([math.prod(sizes[part + 1 :]) for part in range(len(sizes))])
        return lambda action: whole[(choices(action) * strides).sum(dim=1)]
    units = np.eye(len(sizes), dtype=int)
    rows = torch.stack([press(u * k) for u, n in zip(units, sizes, strict=True) for k in range(n)])
    changes, firsts = rows - rows[0], torch.tensor([0, *itertools.accumulate(sizes[:-1])])
    at_rest = rows[0].clone()
    return lambda action: at_rest + changes[choices(action) + firsts].sum(dim=1)


def _linear(env: Environment) -> ToButtons:
    """Fit a scale and an offset, and the limits at which a wrapper clips."""
    space = env.action_space
    low, high = space.low.ravel().clip(-_FAR, _FAR), space.high.ravel().clip(-_FAR, _FAR)

    def press(action: Any) -> Tensor:
        return torch.from_numpy(env.press(action.reshape(space.shape)))

    margin, units = np.minimum((high - low) / 2, 1), np.eye(len(low), dtype=bool)
    centre, nudges = np.clip(0, low + margin, high - margin), margin * _NUDGE
    at_centre = press(centre)
    gains = torch.stack([press(centre + unit * nudges) - at_centre for unit in units])
    gains /= torch.tensor(nudges, dtype=torch.float32)[:, None]
    offset = at_centre - torch.tensor(centre, dtype=torch.float32) @ gains
    ends = np.stack([np.where(unit, end, centre) for unit in units for end in (low, high)])
    found = torch.stack([press(end) for end in ends])
    unclipped = offset + torch.tensor(ends, dtype=torch.float32) @ gains
    is_clipped = ~torch.isclose(found, unclipped, rtol=1e-3, atol=1e-3)
    least = found.where(is_clipped & (found > unclipped), -torch.inf).amax(dim=0)
    most = found.where(is_clipped & (found < unclipped), torch.inf).amin(dim=0)
    return lambda action: (offset + action.reshape(-1, len(low)) @ gains).clamp(least, most)


def random_action(env: Environment, random: np.random.Generator) -> Any:
    """Return any action. Continuous ones come in all sizes, to show up dead zones and limits."""
    space = env.action_space
    if not isinstance(space, spaces.Box):
        return space.sample()
    low, high = space.low.clip(-_FAR, _FAR), space.high.clip(-_FAR, _FAR)
    reach = 10 ** random.uniform(-3, 2.5, space.shape)
    rest = np.clip(0, low, high)
    return random.uniform(low.clip(min=rest - reach), high.clip(max=rest + reach)).astype(
        space.dtype
    )


def verify(env: Environment, to_buttons: ToButtons, is_users: bool) -> None:
    """Raise `ExportError` unless the function gives what the engine gets, on random actions."""
    random = np.random.default_rng(0)
    for _ in range(_TRIALS):
        action = random_action(env, random)
        pressed, buttons = env.press(action), to_buttons(torch.tensor(action)[None])
        if not isinstance(buttons, Tensor):
            raise ExportError("postprocess= must be made of torch operations, and return a tensor.")
        found = buttons[0].numpy()
        if found.shape != pressed.shape or not np.allclose(found, pressed, rtol=1e-3, atol=1e-3):
            culprit = "postprocess= does not match" if is_users else "A policy cannot carry"
            raise ExportError(
                f"{culprit} {_action_wrappers(env)}: for the action {action} the engine got "
                f"{pressed}, not {found}. Nothing was written.\nPass as postprocess= a torch "
                "function from a batch of actions to their buttons, and leave out random wrappers."
            )


def _action_wrappers(env: Environment) -> str:
    acting = [
        outer
        for inner, outer in itertools.pairwise(env.layers)
        if hasattr(type(outer), "action") or outer.action_space != inner.action_space
    ]
    return " and ".join(type(layer).__name__ for layer in acting or env.layers)
