"""Reading numbers straight from bytes, inside kernels. A position of FAILED stays so."""

from playsense_jit import allocation_free

FAILED = -1

_PLUS, _MINUS, _POINT, _ZERO, _NINE, _EXPONENT = b"+-.09e"
LARGEST = 1e9 - 64  # Far beyond any pitch, and exact as a float32.


@allocation_free
def peek(data: bytes, at: int) -> int:
    """The byte at a position, or 0, which nothing accepts, past the end or after a failure."""
    return data[at] if 0 <= at < len(data) else 0


@allocation_free
def _scan_digits(data: bytes, at: int, value: float) -> tuple[float, int]:
    """Append one or more digits to `value`."""
    start = at
    while peek(data, at) >= _ZERO and peek(data, at) <= _NINE:
        value = 10.0 * value + (data[at] - _ZERO)
        at += 1
    return value, at if at > start else FAILED


@allocation_free
def scan_number(data: bytes, at: int) -> tuple[float, int]:
    """A number as C++ prints it, such as -0, 12.5 or 1e-05, and the position after it."""
    negative = peek(data, at) == _MINUS
    value, at = _scan_digits(data, at + negative, 0.0)
    if peek(data, at) == _POINT:
        point, scale = at, 1.0
        value, at = _scan_digits(data, at + 1, value)
        for _ in range(at - point - 1):
            scale *= 10.0
        value /= scale
    if peek(data, at) == _EXPONENT:
        sign = peek(data, at + 1)
        exponent, at = _scan_digits(data, at + 1 + (sign in (_PLUS, _MINUS)), 0.0)
        value *= 10.0 ** (-exponent if sign == _MINUS else exponent)
    return -value if negative else value, at if value <= LARGEST else FAILED
