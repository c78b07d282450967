"""Where a player believes that it and the ball are, from its views and, between them, its motion.

Positions are as its own team has the pitch, attacking toward positive x.
"""

import math

import numpy as np
from numba.extending import register_jitable

from robocup_bridge.actions import Verb
from robocup_bridge.game.pitch import FLAG_POSITIONS
from robocup_bridge.game.vectors import bearing, clip, length, length_squared, polar, resized
from robocup_bridge.percept import Kind, Record
from robocup_bridge.simulator.commands import awkwardness
from robocup_bridge.simulator.rules import BALL_DECAY, KICK_POWER_RATE, MAXPOWER

# Those of the default type. Its own differ by up to a quarter, which each view corrects.
DECAY, INERTIA, KICKABLE_MARGIN = 0.4, 5.0, 0.7
_LONGEST_REACH = 1.25  # Metres, of any type, as a rounded distance shows it.

BELIEF = np.dtype(
    [
        ("position", np.complex128),
        ("facing", np.float64),
        ("speed", np.float64),
        ("ball", np.complex128),  # From the player.
        ("ball_velocity", np.complex128),
        ("unseen_views", np.int32),  # How many in a row have not shown the ball.
        ("view_cycle", np.int32),
        ("view_facing", np.float64),
        ("rests_until", np.int32),  # The cycle before which it leaves the ball alone.
    ],
    align=True,
)


@register_jitable
def update(belief: Record, senses: Record, previous: Record) -> bool:
    """Bring a belief forward by a cycle. True if there is a new view."""
    reckon(belief, senses, previous)
    is_new = senses.view_cycle != belief.view_cycle
    if is_new:
        take_view(belief, senses)
    return bool(is_new)


@register_jitable
def reckon(belief: Record, senses: Record, previous: Record) -> None:
    """Allow for a cycle's motion, and for the previous action."""
    if previous.verb == Verb.TURN.value:
        belief.facing += clip(previous.first, -180.0, 180.0) / (1.0 + INERTIA * belief.speed)
    elif previous.verb == Verb.KICK.value and length(belief.ball) < _LONGEST_REACH:
        push = min(previous.first, MAXPOWER) * kick_rate(belief)
        belief.ball_velocity += polar(push, belief.facing + previous.second)
    belief.speed = senses.speed
    step = _velocity(belief, senses) / DECAY
    belief.position += step
    belief.ball += belief.ball_velocity - step
    belief.ball_velocity *= BALL_DECAY


@register_jitable
def take_view(belief: Record, senses: Record) -> None:
    _locate_self(belief, senses)
    belief.view_cycle, belief.view_facing = senses.view_cycle, belief.facing + senses.neck
    belief.unseen_views += 1
    for seen in senses.objects[: senses.seen]:
        if seen.kind == Kind.BALL.value and not math.isnan(seen.distance):
            _locate_ball(belief, senses, seen)


@register_jitable
def offset_of(belief: Record, seen: Record) -> complex:
    """From the player to an object in its latest view."""
    return polar(seen.distance, belief.view_facing + seen.direction)


@register_jitable
def kick_rate(belief: Record) -> float:
    """What one unit of a kick's power adds to the ball's speed, as the ball lies."""
    lost = awkwardness(belief.ball * polar(1.0, -belief.facing), KICKABLE_MARGIN)
    return KICK_POWER_RATE * max(1.0 - lost, 0.5)


@register_jitable
def _velocity(belief: Record, senses: Record) -> complex:
    return polar(senses.speed, belief.facing + senses.neck + senses.speed_direction)


@register_jitable
def _locate_self(belief: Record, senses: Record) -> None:
    """Fit the flags as seen to the flags as known, by least squares. Near ones count for more."""
    total, flags = 0.0, 0
    known_sum = seen_sum = product_sum = 0j
    for seen in senses.objects[: senses.seen]:
        if 0 <= seen.landmark < len(FLAG_POSITIONS) and not math.isnan(seen.distance):
            known = FLAG_POSITIONS[seen.landmark] * (1 - 2 * senses.side)
            place, weight = polar(seen.distance, seen.direction), 1.0 / (1.0 + seen.distance)
            total, flags = total + weight, flags + 1
            known_sum += weight * known
            seen_sum += weight * place
            product_sum += weight * known * place.conjugate()
    if flags >= 2:
        turn = resized(total * product_sum - known_sum * seen_sum.conjugate(), 1.0)
        belief.facing = bearing(turn) - senses.neck
        belief.position = (known_sum - turn * seen_sum) * (1.0 / total)


@register_jitable
def _locate_ball(belief: Record, senses: Record, seen: Record) -> None:
    belief.ball, belief.unseen_views = offset_of(belief, seen), 0
    if not math.isnan(seen.distance_change) and length_squared(belief.ball) > 0.0:
        across = math.radians(seen.direction_change) * length(belief.ball)
        relative = complex(seen.distance_change, across) * resized(belief.ball, 1.0)
        belief.ball_velocity = relative + _velocity(belief, senses)
