"""Checking that a policy file computes what its network does in torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from onnx_policy.errors import ExportError
from onnx_policy.network import Network, Tensors, batch_size, copied
from onnx_policy.tensors import Arrays
from onnx_policy.trials import Episode, in_torch

TOLERANCE = 1e-3
"""The largest error allowed in a float output, as a share of its largest value (at least 1)."""

_MASK = 1e4  # Values from here up, such as masked logits, loosen the check of no other value.
_JITTER = 1e-5  # A relative change in the weights that stands for another order of rounding.
_JITTERED_TWINS = 16


def check(network: Network, episode: Episode, expected: Arrays, found: Arrays) -> None:
    """Raise `ExportError` unless `found` is what the network gave, but for rounding."""
    where = f"at batch size {batch_size(episode[0])}"
    twins = (in_torch(_jittered(network), episode) for _ in range(_JITTERED_TWINS))
    seen = [expected]
    for name, wanted in expected.items():
        if found[name].shape != wanted.shape:
            raise ExportError(
                f"Output {name!r} has shape {found[name].shape[1:]} in ONNX and "
                f"{wanted.shape[1:]} in torch {where}. Nothing was written."
            )
        # Rounding alone can tip a near tie, or grow from step to step. It then does so in torch.
        while (wrong := _outside(found[name], [outputs[name] for outputs in seen])).any():
            if (twin := next(twins, None)) is None:
                step = np.argwhere(wrong)[0, 0]
                worst = np.abs(found[name][step].astype(float) - wanted[step]).max()
                when = f", at step {step + 1} of {len(episode)}" if len(episode) > 1 else ""
                raise ExportError(
                    f"Output {name!r} differs from torch by {worst:.3g} {where}{when}. "
                    "Nothing was written."
                )
            seen.append(twin)


def check_repeatable(network: Network, example: Tensors) -> None:
    """Refuse a network that gives NaN for the example, or two answers."""
    first, second = in_torch(network, [example]), in_torch(network, [example])
    for name, output in first.items():
        if np.isnan(output).any():
            raise ExportError(f"Output {name!r} holds NaN for the example. Nothing was written.")
        if _outside(second[name], [output]).any():
            worst = np.abs(second[name].astype(float) - output).max()
            raise ExportError(
                f"Output {name!r} differs from torch by {worst:.3g}, as torch does from itself "
                "when called twice. Nothing was written.\nTake randomness as an input (noise=), "
                "and likewise what is kept between calls (state=)."
            )


def _outside(found: np.ndarray, answers: Sequence[np.ndarray]) -> np.ndarray:
    expected = answers[0]
    allowed: Any = 0
    if expected.dtype.kind == "f":
        sizes = np.abs(np.nan_to_num(expected, posinf=0, neginf=0))
        allowed = TOLERANCE * np.maximum(sizes, sizes[sizes < _MASK].max(initial=1))
    low, high = np.min(answers, axis=0) - allowed, np.max(answers, axis=0) + allowed
    inside: np.ndarray = (low <= found) & (found <= high) | np.isnan(found) & np.isnan(expected)
    return ~inside


def _jittered(network: Network) -> Network:
    twin = copied(network)
    for weights in twin.parameters():
        weights.mul_(1 + _JITTER * torch.randn_like(weights))
    return twin
