"""Writing text into an array of bytes, inside kernels. Each function returns the next position.

The caller sees to it that there is room.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from playsense_jit import allocation_free

Bytes: TypeAlias = NDArray[np.uint8]

NUMBER_BYTES = 12  # The most that a number takes, as in -1.23457e-05.

_MINUS, _POINT, _ZERO, _EXPONENT = b"-.0e"
_DIGITS = 6
_POWERS = 10.0 ** np.arange(52)  # Enough for the smallest float32.


def as_table(texts: list[str]) -> Bytes:
    """A row for each text, padded with NULs."""
    return np.array(texts, np.bytes_).view(np.uint8).reshape(len(texts), -1)


@allocation_free
def put(out: Bytes, at: int, byte: int) -> int:
    out[at] = byte
    return at + 1


@allocation_free
def put_text(out: Bytes, at: int, text: Bytes) -> int:
    for byte in text:
        if byte == 0:
            break
        at = put(out, at, byte)
    return at


@allocation_free
def put_number(out: Bytes, at: int, value: float) -> int:
    """As C++ prints a float32, to six digits, but whole from a million up to `scanning.LARGEST`."""
    if math.copysign(1.0, value) < 0.0:
        at, value = put(out, at, _MINUS), -value
    if value == int(value) or value >= _POWERS[_DIGITS - 1]:
        return _put_decimal(out, at, round(value), 0)
    decimals = 0
    while value * _POWERS[decimals] < _POWERS[_DIGITS - 1] and decimals < len(_POWERS) - 1:
        decimals += 1
    digits = round(value * _POWERS[decimals])
    if digits == _POWERS[_DIGITS]:
        digits, decimals = digits // 10, decimals - 1
    exponent = decimals - (_DIGITS - 1)
    if exponent <= 4:
        return _put_decimal(out, at, digits, decimals)
    at = put(out, put(out, _put_decimal(out, at, digits, _DIGITS - 1), _EXPONENT), _MINUS)
    return put(out, put(out, at, _ZERO + exponent // 10), _ZERO + exponent % 10)


@allocation_free
def _put_decimal(out: Bytes, at: int, digits: int, decimals: int) -> int:
    """`digits` with a point before the last `decimals` of them, which do not end in a zero."""
    while decimals and digits % 10 == 0:
        digits, decimals = digits // 10, decimals - 1
    count = decimals + 1
    while digits >= _POWERS[count]:
        count += 1
    end = at + count + (decimals > 0)
    for place in range(end - 1, at - 1, -1):
        if decimals and place == end - 1 - decimals:
            out[place] = _POINT
        else:
            out[place], digits = _ZERO + digits % 10, digits // 10
    return end
