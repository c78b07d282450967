"""Reads the numbers of a `see` message straight from its bytes."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from robocup_bridge.percept import MEASURES, Activity, Percept

_OPEN, _CLOSE, _SPACE, _KICK, _TACKLE = b"() kt"
_PLUS, _MINUS, _POINT, _ZERO, _NINE, _EXPONENT = b"+-.09e"
_MOST_NUMBERS = len(MEASURES)
_LARGEST = 1e9  # Far beyond any pitch, and finite as a float32.
_FAILED = -1


@njit(cache=True)
def scan_measures(data: bytes, at: int, objects: Percept) -> bool:
    """Fill in a row for each ` ((name) number...)` from `at` on. False if `data` is malformed."""
    numbers = np.empty(_MOST_NUMBERS)
    for seen in objects:
        at = _skip_name(data, at)
        count = 0
        while _peek(data, at) == _SPACE:
            mark = _peek(data, at + 1)
            if mark in (_KICK, _TACKLE):
                seen.activity = (Activity.KICKING if mark == _KICK else Activity.TACKLING).value
                at += 2
                break
            if count == _MOST_NUMBERS:
                return False
            numbers[count], at = _scan_number(data, at + 1)
            count += 1
        if count == 0 or _peek(data, at) != _CLOSE:
            return False
        _store(seen, numbers, count)
        at += 1
    return _peek(data, at) == _CLOSE and at + 1 == len(data)


@njit(cache=True)
def _peek(data: bytes, at: int) -> int:
    """The byte at a position, or 0, which nothing accepts, past the end or after a failure."""
    return data[at] if 0 <= at < len(data) else 0


@njit(cache=True)
def _skip_name(data: bytes, at: int) -> int:
    if _peek(data, at) != _SPACE or _peek(data, at + 1) != _OPEN or _peek(data, at + 2) != _OPEN:
        return _FAILED
    while at < len(data) and data[at] != _CLOSE:
        at += 1
    return at + 1


@njit(cache=True)
def _scan_digits(data: bytes, at: int, value: float) -> tuple[float, int]:
    """Append one or more digits to `value`."""
    start = at
    while _peek(data, at) >= _ZERO and _peek(data, at) <= _NINE:
        value = 10.0 * value + (data[at] - _ZERO)
        at += 1
    return value, at if at > start else _FAILED


@njit(cache=True)
def _scan_number(data: bytes, at: int) -> tuple[float, int]:
    """A number as C++ prints it, such as -0, 12.5 or 1e-05, and the position after it."""
    negative = _peek(data, at) == _MINUS
    value, at = _scan_digits(data, at + negative, 0.0)
    if _peek(data, at) == _POINT:
        point = at
        value, at = _scan_digits(data, at + 1, value)
        value /= 10.0 ** max(at - point - 1, 0)
    if _peek(data, at) == _EXPONENT:
        sign = _peek(data, at + 1)
        exponent, at = _scan_digits(data, at + 1 + (sign in (_PLUS, _MINUS)), 0.0)
        value *= 10.0 ** (-exponent if sign == _MINUS else exponent)
    return -value if negative else value, at if value < _LARGEST else _FAILED


@njit(cache=True)
def _store(seen: np.record, numbers: NDArray[np.float64], count: int) -> None:
    """How many numbers there are says what they mean."""
    if count == 1:  # A low-quality view.
        seen.direction = numbers[0]
        return
    seen.distance, seen.direction = numbers[0], numbers[1]
    if count >= 4:
        seen.distance_change, seen.direction_change = numbers[2], numbers[3]
    if count >= 5:
        seen.body_direction = numbers[4]
    if count >= 6:
        seen.head_direction = numbers[5]
    if count in (3, 7):
        seen.pointing_direction = numbers[count - 1]
