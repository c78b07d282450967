"""The pitch, in metres from its centre. The left goal is at negative x, the top at negative y."""

import numpy as np

HALF_LENGTH, HALF_WIDTH = 52.5, 34.0
MARGIN = 5.0  # How far beyond the lines a player can go, and where the outer flags stand.
CENTRE_CIRCLE = 9.15
PENALTY_AREA_X, PENALTY_AREA_Y = HALF_LENGTH - 16.5, 20.16
GOAL_AREA_X, GOAL_AREA_Y = HALF_LENGTH - 5.5, 9.16
GOAL_Y = 7.01  # Half the width of the goal's mouth.
POST_RADIUS = 0.06

_X = {"c": 0, "r": 1, "l": -1}
_Y = {"t": -1, "b": 1, "c": 0}


def _flags() -> dict[str, complex]:
    flags = {"f c": 0j}
    flags |= {
        f"f {x} {y}": complex(_X[x] * HALF_LENGTH, _Y[y] * HALF_WIDTH) for x in _X for y in "tb"
    }
    for x in "rl":
        for name, y in ((f"f g {x} b", GOAL_Y), (f"g {x}", 0), (f"f g {x} t", -GOAL_Y)):
            flags[name] = complex(_X[x] * HALF_LENGTH, y)
    for x in "rl":
        for row in "bct":
            flags[f"f p {x} {row}"] = complex(_X[x] * PENALTY_AREA_X, _Y[row] * PENALTY_AREA_Y)
    for edge in "tb":
        flags |= _row(edge, 1j * _Y[edge] * (HALF_WIDTH + MARGIN), {"r": 1, "l": -1}, 50)
    for edge in "rl":
        flags |= _row(edge, _X[edge] * (HALF_LENGTH + MARGIN), {"t": -1j, "b": 1j}, 30)
    return flags


def _row(edge: str, middle: complex, ways: dict[str, complex], reach: int) -> dict[str, complex]:
    """The flags that stand every ten metres along one edge."""
    return {f"f {edge} 0": middle} | {
        f"f {edge} {way} {metres}": middle + metres * step
        for way, step in ways.items()
        for metres in range(10, reach + 1, 10)
    }


FLAGS = _flags()
"""Where each flag and goal is, by name, in the order in which the server lists them."""
FLAG_POSITIONS = np.array(list(FLAGS.values()), np.complex128)

LINES = {"l l": -HALF_LENGTH, "l r": HALF_LENGTH, "l t": -HALF_WIDTH * 1j, "l b": HALF_WIDTH * 1j}
"""The middle of each boundary line."""
