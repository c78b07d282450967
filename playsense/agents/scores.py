"""Reading an action from what a plain `forward` returns."""

import math
from typing import Any

import torch
from gymnasium import spaces
from torch import Tensor
from torch.overrides import TorchFunctionMode

from onnx_policy import ExportError


class Sigmoids(TorchFunctionMode):
    """Notes the results of `sigmoid`, which are how probabilities are told from logits."""

    def __init__(self) -> None:
        super().__init__()
        self.results: list[Tensor] = []

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if func.__name__ == "sigmoid":
            self.results.append(result)
        return result


def best_action(parts: list[Any], actions: spaces.Space[Any], sigmoids: list[Tensor]) -> Tensor:
    """Return the action in the one part that fits: whole numbers, scores or continuous values."""
    tensors = [part for part in parts if isinstance(part, Tensor)]
    widths = {False: math.prod(actions.shape or ()), True: spaces.flatdim(actions)}
    fitting = [x for x in tensors if _width(x) == widths[x.is_floating_point()]]
    if len(fitting) != 1:
        raise ExportError(
            f"forward() must return one tensor of {widths[True]} scores a row for {actions}, or "
            f"the action itself. It returns widths of {[_width(tensor) for tensor in tensors]}."
        )
    scores = fitting[0]
    match actions if scores.is_floating_point() else None:
        case spaces.Discrete() as choices:
            return scores.argmax(dim=1) + int(choices.start)
        case spaces.MultiDiscrete() as choices:
            groups = torch.split(scores, choices.nvec.ravel().tolist(), dim=1)
            return torch.stack([group.argmax(dim=1) for group in groups], dim=1)
        case spaces.MultiBinary():
            return (scores > (0.5 if any(scores is each for each in sigmoids) else 0)).long()
    return scores


def _width(batch: Tensor) -> int:
    return math.prod(map(int, batch.shape[1:]))
