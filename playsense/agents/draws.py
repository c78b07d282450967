"""Taking over the random draws inside a model, which is how its action distribution is exported."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode


class Draws(TorchFunctionMode):
    """While it is entered, torch's distributions give their best, or sample from given noise.

    Args:
        noise: Uniform from 0 up to 1, (batch, enough). None takes the best.

    Attributes:
        used: How many columns of the noise have been taken.
    """

    def __init__(self, noise: Tensor | None) -> None:
        super().__init__()
        self.used = 0
        self._noise = noise

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        match func.__name__:
            case "multinomial":
                return self._choice(args[0])
            case "bernoulli":
                return (self._uniform(args[0]) < args[0]).to(args[0].dtype)
            case "normal":
                return args[0] + args[1] * self._standard_normal(args[0])
            case "normal_" | "randn_like" if len(args) == 1:
                return self._standard_normal(args[0])
        return func(*args, **(kwargs or {}))

    def _choice(self, weights: Tensor) -> Tensor:
        if self._noise is None:
            return weights.argmax(dim=-1, keepdim=True)
        totals = weights.cumsum(dim=-1)
        drawn = self._uniform(totals[..., -1:]) * totals[..., -1:]
        return (totals[..., :-1] <= drawn).long().sum(dim=-1, keepdim=True)

    def _standard_normal(self, like: Tensor) -> Tensor:
        if self._noise is None:
            return torch.zeros_like(like)
        radius = (-2 * (1 - self._uniform(like)).log()).sqrt()  # Box and Muller's method.
        return radius * (math.tau * self._uniform(like)).cos()

    def _uniform(self, like: Tensor) -> Tensor:
        if self._noise is None:
            return torch.tensor(0.5)
        start = self.used
        self.used += int(like.numel()) // int(self._noise.shape[0])
        return self._noise[:, start : self.used].reshape(-1, *like.shape[1:])
