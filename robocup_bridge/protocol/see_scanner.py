"""Reads the numbers of a `see` message straight from its bytes."""

import numpy as np
from numpy.typing import NDArray

from playsense_jit import allocation_free, kernel
from robocup_bridge.percept import MEASURES, Activity, Percept
from robocup_bridge.protocol.scanning import FAILED, peek, scan_number

_OPEN, _CLOSE, _SPACE, _KICK, _TACKLE, _FOUL = b"() ktf"
_MOST_NUMBERS = len(MEASURES)


@kernel()
def scan_measures(data: bytes, at: int, objects: Percept) -> bool:
    """Fill in a row for each ` ((name) number...)` from `at` on. False if `data` is malformed."""
    numbers = np.empty(_MOST_NUMBERS)
    for seen in objects:
        at = _skip_name(data, at)
        count = 0
        while peek(data, at) == _SPACE:
            mark = peek(data, at + 1)
            if mark in (_KICK, _TACKLE, _FOUL):
                seen.activity = _activity(mark).value
                at += 2
                break
            if count == _MOST_NUMBERS:
                return False
            numbers[count], at = scan_number(data, at + 1)
            count += 1
        if count == 0 or peek(data, at) != _CLOSE:
            return False
        if count > 1 and numbers[0] < 0.0:  # The distance.
            return False
        _store(seen, numbers, count)
        at += 1
    return peek(data, at) == _CLOSE and at + 1 == len(data)


@kernel()
def _activity(mark: int) -> Activity:
    if mark == _KICK:
        return Activity.KICKING
    return Activity.TACKLING if mark == _TACKLE else Activity.FOULED


@allocation_free
def _skip_name(data: bytes, at: int) -> int:
    if peek(data, at) != _SPACE or peek(data, at + 1) != _OPEN or peek(data, at + 2) != _OPEN:
        return FAILED
    while at < len(data) and data[at] != _CLOSE:
        at += 1
    return at + 1


@allocation_free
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
