"""The referee's means: announcing a call, changing the mode and placing the ball."""

import math

from numba.extending import register_jitable

from robocup_bridge.game.pitch import HALF_LENGTH, HALF_WIDTH, PENALTY_AREA_X, PENALTY_AREA_Y
from robocup_bridge.game.play_modes import Mode
from robocup_bridge.game.vectors import clip
from robocup_bridge.percept import LEFT, NEITHER, RIGHT, Record
from robocup_bridge.simulator.rules import BALL_SIZE, DROP_BALL_TIME
from robocup_bridge.simulator.state import MAX_CALLS, NOBODY

GOAL_WAIT, FAULT_WAIT = 51, 31


@register_jitable
def announce(match: Record, mode: int, side: int) -> None:
    match.calls_made = min(match.calls_made + 1, MAX_CALLS)
    call = match.calls[match.calls_made - 1]
    call.time, call.mode, call.side, call.goals = match.time, mode, side, match.goals[side]


@register_jitable
def play_on(match: Record) -> None:
    match.mode, match.mode_side, match.holder = Mode.PLAY_ON.value, NEITHER, NOBODY
    announce(match, Mode.PLAY_ON.value, NEITHER)


@register_jitable
def stop_play(match: Record, mode: int, side: int, ball: complex) -> None:
    """Begin any mode but play_on, with the ball at rest."""
    match.ball.position, match.ball.velocity, match.ball.push = ball, 0j, 0j
    match.mode, match.mode_side = mode, side
    match.last_side, match.taker, match.holder = NEITHER, NOBODY, NOBODY
    if mode == Mode.BEFORE_KICK_OFF.value:
        match.countdown = match.kick_off_wait
    elif mode == Mode.GOAL.value:
        match.countdown = GOAL_WAIT
    elif mode in (Mode.FREE_KICK_FAULT.value, Mode.CATCH_FAULT.value):
        match.countdown = FAULT_WAIT
    else:
        match.countdown = DROP_BALL_TIME
    announce(match, mode, side)


@register_jitable
def call_fault(match: Record, mode: int, side: int) -> None:
    stop_play(match, mode, side, free_kick_spot(match.ball.position, side))


@register_jitable
def on_pitch(point: complex) -> complex:
    x, y = clip(point.real, -HALF_LENGTH, HALF_LENGTH), clip(point.imag, -HALF_WIDTH, HALF_WIDTH)
    return complex(x, y)


@register_jitable
def end_of(point: complex) -> int:
    """The side that defends the half in which a point lies."""
    return LEFT if point.real < 0.0 else RIGHT


@register_jitable
def in_penalty_area(point: complex, slack: float) -> bool:
    within = abs(point.imag) <= PENALTY_AREA_Y + slack and abs(point.real) <= HALF_LENGTH + slack
    return within and abs(point.real) >= PENALTY_AREA_X - slack


@register_jitable
def may_handle(side: int, ball: complex) -> bool:
    return in_penalty_area(ball, BALL_SIZE) and end_of(ball) == side


@register_jitable
def free_kick_spot(ball: complex, offender: int) -> complex:
    """A ball in the offender's penalty area goes to its corner. With NEITHER, in either area."""
    spot = on_pitch(ball)
    if in_penalty_area(spot, 0.0) and offender in (NEITHER, end_of(spot)):
        return mirrored(PENALTY_AREA_X, PENALTY_AREA_Y, spot)
    return spot


@register_jitable
def mirrored(x: float, y: float, like: complex) -> complex:
    """The point (x, y), mirrored into the same quarter of the pitch as another."""
    return complex(math.copysign(x, like.real), y if like.imag > 0.0 else -y)
