"""95% confidence intervals."""

import math
from statistics import NormalDist

UPPER_QUANTILE = 0.975


def wilson_interval(rate: float, count: int) -> tuple[float, float]:
    """Unlike the normal interval, it keeps its width at 0% and 100%."""
    pull = NormalDist().inv_cdf(UPPER_QUANTILE) ** 2 / count
    centre = (rate + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return max(0, min(rate, centre - margin)), min(1, max(rate, centre + margin))
