"""Refusing a value that is out of range, in the same words wherever it is given."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from hearing_plugin.errors import HearingError


def check_range(
    name: str, value: Any, least: float, most: float, error: type[HearingError] = HearingError
) -> None:
    """Refuse what is not a number between the bounds. If they are both ints, it must be whole.

    >>> check_range("frame_skip", 2.5, 1, 350)
    Traceback (most recent call last):
    hearing_plugin.errors.HearingError: frame_skip must be a whole number from 1 to 350, not 2.5.
    """
    is_whole = isinstance(least, int) and isinstance(most, int)
    is_a_number: bool = isinstance(value, Integral if is_whole else Real)
    if not (is_a_number and least <= value <= most):
        kind = "a whole number " if is_whole and not is_a_number else ""
        raise error(out_of_range(name, value, least, most, kind))


def out_of_range(name: str, value: object, least: float, most: float, kind: str = "") -> str:
    """Return the words in which a number is refused.

    >>> out_of_range("--seed", -1, 0, math.inf)
    '--seed must be at least 0, not -1.'
    >>> out_of_range("--seed", -1, 0, 2**63 - 1)
    '--seed must be from 0 to 9,223,372,036,854,775,807, not -1.'
    """
    low, high = (f"{bound:,}".removesuffix(".0") for bound in (least, most))
    span = f"at least {low}" if most == math.inf else f"from {low} to {high}"
    return f"{name} must be {kind}{span}, not {value!r}."


def check_choice(
    name: str, value: Any, choices: Collection[object], error: type[HearingError] = HearingError
) -> None:
    """Refuse what is none of the choices."""
    if not (isinstance(value, str | Real | np.bool_) and value in choices):
        raise error(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
