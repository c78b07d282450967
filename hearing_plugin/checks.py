"""Refusing a value that is out of range, in the same words wherever it is given."""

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
        raise error(f"{name} must be {kind}from {least:.10g} to {most:.10g}, not {value!r}.")


def check_choice(
    name: str, value: Any, choices: Collection[object], error: type[HearingError] = HearingError
) -> None:
    """Refuse what is none of the choices."""
    if not (isinstance(value, str | Real | np.bool_) and value in choices):
        raise error(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
