"""Moving the ball and the players through one cycle, and bouncing them off the posts."""

import math

from numba.extending import register_jitable

from robocup_bridge.game.pitch import GOAL_Y, HALF_LENGTH, POST_RADIUS
from robocup_bridge.game.vectors import capped, length, length_squared, resized
from robocup_bridge.percept import Record
from robocup_bridge.simulator import rules
from robocup_bridge.simulator.chance import jitter
from robocup_bridge.simulator.state import WITH_POST

_POST_X, _POST_Y = HALF_LENGTH - POST_RADIUS, GOAL_Y + POST_RADIUS


@register_jitable
def move_ball(match: Record) -> None:
    ball = match.ball
    _accelerate(match, ball, rules.BALL_ACCEL_MAX, rules.BALL_SPEED_MAX, rules.BALL_RAND)
    ball.position, velocity, _ = _travel(ball.position, ball.velocity, rules.BALL_SIZE)
    ball.velocity = velocity * rules.BALL_DECAY


@register_jitable
def move_player(match: Record, player: Record) -> None:
    _accelerate(match, player, rules.PLAYER_ACCEL_MAX, rules.PLAYER_SPEED_MAX, rules.PLAYER_RAND)
    player.position, velocity, hit = _travel(player.position, player.velocity, rules.PLAYER_SIZE)
    player.velocity = velocity * player.type.player_decay
    player.collisions |= WITH_POST * hit


@register_jitable
def _accelerate(match: Record, thing: Record, most: float, top_speed: float, noise: float) -> None:
    if length_squared(thing.push) > 0.0:  # Only a push brings the speed limit to bear.
        thing.velocity = capped(thing.velocity + capped(thing.push, most), top_speed)
        thing.push = 0j
    thing.velocity += jitter(match, noise * length(thing.velocity))


@register_jitable
def _travel(start: complex, velocity: complex, radius: float) -> tuple[complex, complex, bool]:
    """Where a disc ends up, its velocity there, and whether it hit a post on the way."""
    post = complex(math.copysign(_POST_X, start.real), math.copysign(_POST_Y, start.imag))
    offset, contact = start - post, radius + POST_RADIUS
    clearance = length_squared(offset) - contact * contact
    approach = -(offset * velocity.conjugate()).real
    discriminant = approach * approach - length_squared(velocity) * clearance
    if clearance < 0.0:
        share = 0.0
    elif approach > 0.0 and discriminant >= 0.0:
        share = clearance / (approach + math.sqrt(discriminant))  # Of the cycle, until they touch.
    else:
        share = math.inf
    if share > 1.0:
        return start + velocity, velocity, False
    normal = resized(offset + share * velocity, 1.0)
    rebound = -normal * normal * velocity.conjugate() if approach > 0.0 else velocity
    return post + contact * normal + (1.0 - share) * rebound, rebound, True
