"""What a player sees, as one record array: the only input of the views."""

from enum import IntEnum
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Side: TypeAlias = Literal["l", "r"]
Percept: TypeAlias = NDArray[np.void]
"""An array of `SEEN_OBJECT`, with a row for each object."""


class Kind(IntEnum):
    BALL = 0
    PLAYER = 1
    GOAL = 2
    FLAG = 3
    LINE = 4


class Activity(IntEnum):
    NONE = 0
    KICKING = 1
    TACKLING = 2


LANDMARKS = (
    *("g l", "g r", "l l", "l r", "l t", "l b", "f c"),
    *(f"f {x} {y}" for x in "lcr" for y in "tb"),
    *(f"f g {x} {y}" for x in "lr" for y in "tb"),
    *(f"f p {x} {y}" for x in "lr" for y in "tcb"),
    *(f"f {edge} 0" for edge in "tblr"),
    *(f"f {y} {x} {metres}" for y in "tb" for x in "lr" for metres in (10, 20, 30, 40, 50)),
    *(f"f {x} {y} {metres}" for x in "lr" for y in "tb" for metres in (10, 20, 30)),
)
"""The server's names for the goals, lines and flags. `landmark` is an index into them."""

NO_LANDMARK = -1

# Distances are in metres. Angles are in degrees, clockwise from where the player looks.
# Whatever the server did not tell is NaN.
MEASURES = (
    "distance",
    "direction",
    "distance_change",
    "direction_change",
    "body_direction",
    "head_direction",
    "pointing_direction",
)

SEEN_OBJECT = np.dtype(
    [
        ("kind", np.uint8),
        ("landmark", np.int8),
        ("in_view", np.bool_),  # False for a close object that is only sensed, and so nameless.
        ("team", "S32"),  # Empty when too far to tell.
        ("number", np.uint8),  # 0 when too far to tell.
        ("goalie", np.bool_),
        ("activity", np.uint8),
        *((measure, np.float32) for measure in MEASURES),
    ],
    align=True,
)
