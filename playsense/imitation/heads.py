"""The ways out of an imitator, each with its loss: one of several, yes or no, and how much."""

import abc
import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

_PRECISION = 0.01  # Below this share of an amount's spread, an error counts by its square.
_NARROWEST = 0.1  # Of a mode, as such a share. An expert's constants would else swamp the loss.


class Head(nn.Module, abc.ABC):
    """One thing to predict. Called on its raw scores, (..., size), it gives the prediction.

    Args:
        size: How many scores it needs.
        weight: Its share in the loss.
        reads: The name of a sense, to predict from each row of that sense's features alone. Such
            a head teaches the sense what to look for, and is no part of the policy.
    """

    def __init__(self, size: int, *, weight: float = 1.0, reads: str | None = None) -> None:
        super().__init__()
        self.size, self.weight, self.reads = size, weight, reads

    @abc.abstractmethod
    def losses(self, scores: Tensor, wanted: Tensor) -> Tensor:
        """Return losses that are summed over every axis but the first."""


class Choice(Head):
    """The probability of each of `size` options.

    A target is an int64 label, or -100 where there is none, or float probabilities.
    """

    def forward(self, scores: Tensor) -> Tensor:
        return scores.softmax(dim=-1)

    def losses(self, scores: Tensor, wanted: Tensor) -> Tensor:
        return functional.cross_entropy(scores, wanted, reduction="none")


class Flags(Head):
    """The probability of each of `size` things that are so or not. A target is 0 to 1 for each.

    Args:
        prior: How often one is so. A rare thing is learned much sooner if it starts out as rare.
    """

    def __init__(
        self, size: int, *, prior: float = 0.5, weight: float = 1.0, reads: str | None = None
    ) -> None:
        super().__init__(size, weight=weight, reads=reads)
        self.offset = math.log(prior / (1 - prior))

    def forward(self, scores: Tensor) -> Tensor:
        return (scores + self.offset).sigmoid()

    def losses(self, scores: Tensor, wanted: Tensor) -> Tensor:
        logits = scores + self.offset
        return functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")


class Amounts(Head):
    """Numbers, in their own units. A target has NaN where there is nothing to learn.

    Args:
        centre, spread: The usual value of each, and its usual distance from that.
    """

    centre: Tensor
    spread: Tensor

    def __init__(
        self,
        centre: Tensor | Sequence[float],
        spread: Tensor | Sequence[float],
        *,
        weight: float = 1.0,
        reads: str | None = None,
    ) -> None:
        centre, spread = torch.as_tensor(centre).float(), torch.as_tensor(spread).float()
        super().__init__(math.prod(centre.shape), weight=weight, reads=reads)
        self.register_buffer("centre", centre)
        self.register_buffer("spread", spread)

    @classmethod
    def like(cls, targets: Tensor) -> "Amounts":
        """Return a head for numbers such as these, (steps, ...)."""
        centre = targets.nanmean(dim=0)
        return cls(centre.nan_to_num(), (targets - centre).abs().nanmean(dim=0).nan_to_num())

    def forward(self, scores: Tensor) -> Tensor:
        scaled: Tensor = scores.unflatten(-1, self.centre.shape)
        return self.centre + self.spread * scaled

    def losses(self, scores: Tensor, wanted: Tensor) -> Tensor:
        error = (self.forward(scores) - wanted.nan_to_num()) / self.spread.clamp(min=1e-6)
        error = error * wanted.isfinite()
        # An absolute error follows the median, which a few stray commands do not drag.
        misses = functional.smooth_l1_loss(
            error, torch.zeros_like(error), reduction="none", beta=_PRECISION
        )
        return misses.mean(dim=-1)


class Modes(Head):
    """Rows of numbers that the expert gives in one of several ways, such as left or else right.

    The middle of two good answers is often a bad one. This fits a mixture of Laplace distributions
    to each row, and predicts the centre of the likeliest part.

    Args:
        amounts: What would be learned with one mode, (rows, numbers).
    """

    def __init__(self, amounts: Amounts, modes: int) -> None:
        rows, numbers = amounts.centre.shape
        self._shape = rows, modes, 2 * numbers + 1
        super().__init__(math.prod(self._shape), weight=amounts.weight / numbers)
        self.amounts = amounts

    def forward(self, scores: Tensor) -> Tensor:
        shares, middles, _ = self._parts(scores)
        best = shares.argmax(dim=-1)[..., None, None].expand(-1, -1, 1, middles.shape[-1])
        return self.amounts.forward(middles.gather(2, best).flatten(1))

    def losses(self, scores: Tensor, wanted: Tensor) -> Tensor:
        steps, given = torch.arange(len(wanted)), wanted[..., 0].isfinite().byte().argmax(dim=1)
        shares, middles, widths = self._parts(scores, steps, given)
        centre, spread = self.amounts.centre[given], self.amounts.spread[given]
        scaled = ((wanted[steps, given] - centre) / spread.clamp(min=1e-6))[:, None]
        widths = functional.softplus(widths) + _NARROWEST
        surprise = (middles - scaled.nan_to_num()).abs() / widths + widths.log()
        surprise = (surprise * scaled.isfinite()).sum(dim=-1)
        return -(shares.log_softmax(dim=-1) - surprise).logsumexp(dim=-1)

    def _parts(self, scores: Tensor, *rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each mode's share, middle and width. A step has parameters in one row at most."""
        table: Tensor = scores.unflatten(-1, self._shape)[rows]
        middles, widths = table[..., 1:].chunk(2, dim=-1)
        return table[..., 0], middles, widths
