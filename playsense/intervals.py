"""95% confidence intervals."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, stdev

UPPER_QUANTILE = 0.975


def mean_interval(
    values: Sequence[float], least: float = -math.inf, most: float = math.inf
) -> tuple[float, float]:
    """Student's interval, cut to what a value can be. One value alone tells nothing.

    >>> [round(end, 1) for end in mean_interval([9, 10, 11], most=12)]
    [7.5, 12]
    """
    count, mean, margin = len(values), fmean(values), math.inf
    if count > 1:
        from scipy.special import stdtrit  # Slow to import, and a match needs only Wilson's.

        margin = float(stdtrit(count - 1, UPPER_QUANTILE)) * stdev(values) / math.sqrt(count)
    return max(least, mean - margin), min(most, mean + margin)


def wilson_interval(rate: float, count: int) -> tuple[float, float]:
    """Unlike the normal interval, it keeps its width at 0% and 100%."""
    pull = NormalDist().inv_cdf(UPPER_QUANTILE) ** 2 / count
    centre = (rate + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return max(0, min(rate, centre - margin)), min(1, max(rate, centre + margin))
