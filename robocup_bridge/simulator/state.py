"""The true state of a match, as one record. Positions and velocities are complex: x + yj."""

import numpy as np

from robocup_bridge.percept import MAX_PLAYERS
from robocup_bridge.simulator.player_types import PLAYER_TYPE, PLAYER_TYPES

NOBODY = -1
MAX_CALLS = 8  # In one cycle.
COUNTED = ("kick", "dash", "turn", "say", "turn_neck", "catch", "move", "change_view")
"""The commands in a player's `counts`, in the order of `sense_body`."""
KICKS, DASHES, TURNS, _, NECK_TURNS, CATCHES, MOVES, VIEW_CHANGES = range(len(COUNTED))
COLLISIONS = ("ball", "player", "post")
"""What each bit of `collisions` stands for, from the lowest."""
WITH_BALL, WITH_PLAYER, WITH_POST = (1 << bit for bit in range(len(COLLISIONS)))

_MOVING = [
    ("position", np.complex128),
    ("velocity", np.complex128),
    ("push", np.complex128),  # The acceleration that this cycle's commands add up to.
    ("collisions", np.uint8),  # In this cycle.
    ("escapes", np.int32),  # How many things it overlaps, while collisions are resolved.
    ("escape_sum", np.complex128),  # The sum of the steps that would take it clear of each.
]

BALL = np.dtype(_MOVING, align=True)

PLAYER = np.dtype(
    [
        *_MOVING,
        ("present", np.bool_),
        ("index", np.int8),
        ("side", np.int8),
        ("number", np.int8),
        ("goalie", np.bool_),
        ("team", "S32"),
        ("body", np.float64),
        ("neck", np.float64),
        ("type_id", np.int8),
        ("type", PLAYER_TYPE),
        ("stamina", np.float64),
        ("effort", np.float64),
        ("recovery", np.float64),
        ("capacity", np.float64),
        ("kicking", np.bool_),  # Whether it tried a kick in this cycle.
        ("catch_ban", np.int8),
        ("tackling", np.int8),  # Cycles until it can act again.
        ("counts", np.int32, (len(COUNTED),)),
        ("protocol", np.float32),
        ("view_width", np.int8),  # An index into `actions.VIEW_WIDTHS`.
        ("low_quality", np.bool_),
        ("synch_see", np.bool_),
        ("view_ticks", np.int8),  # Since its latest view.
        ("views_due", np.int8),  # In this cycle,
        ("view_ms", np.float32, (3,)),  # and how far into the cycle each is sent.
    ],
    align=True,
)

CALL = np.dtype(
    [("time", np.int32), ("mode", np.int8), ("side", np.int8), ("goals", np.int32)], align=True
)

MATCH = np.dtype(
    [
        ("ball", BALL),
        ("players", PLAYER, (2 * MAX_PLAYERS,)),  # The left team's by number, then the right's.
        ("types", PLAYER_TYPE, (PLAYER_TYPES,)),
        ("random", np.uint64),
        ("noise", np.float64),  # 1 or 0.
        ("heterogeneous", np.bool_),
        ("half_cycles", np.int32),
        ("kick_off_wait", np.int32),
        ("cycle", np.int32),
        ("time", np.int32),
        ("half", np.int8),  # 0 or 1. That is also the side that kicks it off.
        ("goals", np.int32, (2,)),
        ("mode", np.int8),
        ("mode_side", np.int8),
        ("countdown", np.int32),  # Cycles until the referee ends the mode.
        ("calls_made", np.int8),  # In this cycle.
        ("calls", CALL, (MAX_CALLS,)),
        ("last_side", np.int8),  # Who touched the ball last,
        ("hardest_kick", np.float64),  # or kicked it hardest, of several in this cycle.
        ("taker", np.int8),  # Who restarted play, until another touches the ball.
        ("taker_dashes", np.int32),
        ("holder", np.int8),  # The goalie who has caught the ball.
        ("holder_moves", np.int8),
        ("previous_ball", np.complex128),
        ("stuck_near", np.complex128),
        ("stuck_cycles", np.int32),
    ],
    align=True,
)
