"""What a player perceives, as record arrays. Both the parser and the simulator fill them."""

from enum import IntEnum
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from robocup_bridge.errors import MatchError
from robocup_bridge.game.pitch import FLAGS, LINES

Side: TypeAlias = Literal["l", "r"]
Percept: TypeAlias = NDArray[np.void]
"""An array of `SEEN_OBJECT`, with a row for each object."""
Senses: TypeAlias = NDArray[np.void]
"""An array of `SENSES`, with a row for each player."""
Record: TypeAlias = Any
"""One row of a record array. Inside a kernel, its fields are attributes."""

SIDES: tuple[Side, Side] = ("l", "r")
LEFT, RIGHT, NEITHER = 0, 1, -1
MAX_PLAYERS = 11  # On one side.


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
    FOULED = 3


LANDMARKS = (*FLAGS, *LINES)
"""The server's names for the flags, goals and lines. `landmark` is an index into them."""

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

MAX_OBJECTS = len(LANDMARKS) + 2 * MAX_PLAYERS  # The ball takes the row of the player itself.

SENSES = np.dtype(
    [
        ("team", "S32"),
        ("side", np.int8),  # LEFT or RIGHT.
        ("number", np.int8),
        ("goalie", np.bool_),
        ("cycle", np.int32),  # Unlike the match clock, it also counts while play is stopped.
        ("time", np.int32),  # The match clock.
        ("mode", np.int8),  # A `play_modes.Mode`.
        ("mode_side", np.int8),  # The side that the mode names, or NEITHER.
        ("stamina", np.float32),
        ("effort", np.float32),
        ("speed", np.float32),  # Metres a cycle.
        ("speed_direction", np.float32),
        ("neck", np.float32),  # Clockwise from where the body faces.
        ("tackling", np.int8),  # Cycles for which a tackle still keeps it from acting.
        ("view_width", np.int8),  # An index into `actions.VIEW_WIDTHS`.
        ("view_cycle", np.int32),  # The cycle that `objects` shows. 0 before the first view.
        ("seen", np.int32),  # How many rows of `objects` are filled.
        ("objects", SEEN_OBJECT, (MAX_OBJECTS,)),
    ],
    align=True,
)
"""All that one player knows: the only input of a scripted expert, and of a policy."""


def objects_of(senses: np.void) -> Percept:
    """The latest view in one row of `SENSES`."""
    objects: Percept = senses["objects"][: senses["seen"]]
    return objects


def require_team_size(players: int) -> None:
    if not 1 <= players <= MAX_PLAYERS:
        raise MatchError(f"A team has 1 to {MAX_PLAYERS} players, not {players}.")
