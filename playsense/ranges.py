"""Refusing a number that is out of range for its option."""

import math
from collections.abc import Mapping

from hearing_plugin.checks import out_of_range
from playsense.errors import UsageError

MAX_SEED = 2**63 - 1


def require_within(option: str, value: float | None, least: float, most: float = math.inf) -> None:
    """Refuse a number that is out of range, or NaN. None stands for one that was not given.

    >>> require_within("--players", 12, 1, 11)
    Traceback (most recent call last):
    playsense.errors.UsageError: --players must be from 1 to 11, not 12.
    """
    if value is not None and not least <= value <= most:
        raise UsageError(out_of_range(option, value, least, most))


def require_fields_within(settings: object, ranges: Mapping[str, tuple[float, float]]) -> None:
    """The same for the fields of a dataclass, each named as its option is."""
    for name, (least, most) in ranges.items():
        require_within(f"--{name.replace('_', '-')}", getattr(settings, name), least, most)
