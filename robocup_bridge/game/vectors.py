"""Points and velocities as complex numbers, x + yj. Multiplying by a unit vector turns one.

As on the server, +y is down, so that positive angles are clockwise. Angles are in degrees. Each
function works in Python and inside kernels.
"""

import math

from numba.extending import register_jitable


@register_jitable
def polar(size: float, angle: float) -> complex:
    radians = math.radians(angle)
    return complex(size * math.cos(radians), size * math.sin(radians))


@register_jitable
def bearing(vector: complex) -> float:
    return math.degrees(math.atan2(vector.imag, vector.real))


@register_jitable
def length_squared(vector: complex) -> float:
    return vector.real * vector.real + vector.imag * vector.imag


@register_jitable
def length(vector: complex) -> float:
    """Several times as fast as `abs`, which guards against overflow."""
    return math.sqrt(length_squared(vector))


@register_jitable
def resized(vector: complex, size: float) -> complex:
    """The vector at another length. A zero vector points along x."""
    return vector * (size / length(vector)) if length_squared(vector) > 0.0 else complex(size)


@register_jitable
def capped(vector: complex, most: float) -> complex:
    return resized(vector, most) if length_squared(vector) > most * most else vector


@register_jitable
def clip(value: float, least: float, most: float) -> float:
    return least if value < least else most if value > most else value


@register_jitable
def wrap(angle: float) -> float:
    """The same direction, from -180 to 180.

    >>> wrap(190.0), wrap(-180.0)
    (-170.0, -180.0)
    """
    return angle if -180.0 <= angle <= 180.0 else (angle + 180.0) % 360.0 - 180.0
