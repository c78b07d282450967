"""The referee moves players who stand where they may not."""

import math

from numba.extending import register_jitable

from robocup_bridge.game import pitch
from robocup_bridge.game.play_modes import Mode, is_restart
from robocup_bridge.game.vectors import clip, length, resized
from robocup_bridge.percept import NEITHER, Record
from robocup_bridge.simulator.calls import end_of, in_penalty_area
from robocup_bridge.simulator.chance import uniform
from robocup_bridge.simulator.rules import DROP_BALL_TIME, PLAYER_SIZE

_FAR_X, _FAR_Y = pitch.HALF_LENGTH + pitch.MARGIN, pitch.HALF_WIDTH + pitch.MARGIN
_KEEP_OFF = pitch.CENTRE_CIRCLE + PLAYER_SIZE


@register_jitable
def place_player(match: Record, player: Record, ball_dropped: bool) -> None:
    x, y = player.position.real, player.position.imag
    player.position = complex(clip(x, -_FAR_X, _FAR_X), clip(y, -_FAR_Y, _FAR_Y))

    waiting = match.mode == Mode.BEFORE_KICK_OFF.value
    if waiting or match.mode == Mode.KICK_OFF.value:
        _send_to_own_half(match, player, waiting)
    if ball_dropped or player.side == _side_kept_off(match):
        _keep_off_ball(match.ball.position, player)
        goal_kick = match.mode == Mode.GOAL_KICK.value and match.countdown < DROP_BALL_TIME
        if goal_kick and end_of(player.position) == match.mode_side:
            _keep_out_of_penalty_area(player)


@register_jitable
def _side_kept_off(match: Record) -> int:
    """The side that does not get the next kick, if that is settled."""
    if match.mode == Mode.BEFORE_KICK_OFF.value:
        return int(1 - match.half)
    if is_restart(match.mode):
        return int(1 - match.mode_side)
    return int(match.mode_side) if match.mode == Mode.GOAL.value else NEITHER


@register_jitable
def _send_to_own_half(match: Record, player: Record, anywhere: bool) -> None:
    home = 2.0 * player.side - 1.0
    if player.position.real * home >= 0.0:
        return
    if anywhere:
        y = uniform(match, -pitch.HALF_WIDTH, pitch.HALF_WIDTH)
        player.position = complex(home * uniform(match, 0.0, pitch.HALF_LENGTH), y)
    else:
        player.position = complex(home * PLAYER_SIZE, player.position.imag)


@register_jitable
def _keep_off_ball(ball: complex, player: Record) -> None:
    if length(player.position - ball) > _KEEP_OFF:
        return
    away = resized(player.position - ball, _KEEP_OFF + 1e-5)
    x, y = away.real, away.imag
    if abs(ball.real + x) > _FAR_X:  # It goes round the circle until it is within bounds.
        x = math.copysign(_FAR_X, x) - ball.real
        y = math.copysign(math.sqrt(max(_KEEP_OFF**2 - x * x, 0.0)) + 1e-5, y)
    if abs(ball.imag + y) > _FAR_Y:
        y = math.copysign(_FAR_Y, y) - ball.imag
        x = math.copysign(math.sqrt(max(_KEEP_OFF**2 - y * y, 0.0)) + 1e-5, x)
    cornered = abs(ball.real + x) > pitch.HALF_LENGTH and abs(ball.imag + y) > pitch.HALF_WIDTH
    player.position = ball - away if cornered else ball + complex(x, y)
    player.velocity = 0j


@register_jitable
def _keep_out_of_penalty_area(player: Record) -> None:
    if not in_penalty_area(player.position, PLAYER_SIZE):
        return
    x, y = player.position.real, player.position.imag
    front, flank = pitch.PENALTY_AREA_X - PLAYER_SIZE, pitch.PENALTY_AREA_Y + PLAYER_SIZE
    if flank - abs(y) < abs(x) - front:
        player.position = complex(x, math.copysign(flank, y))
    else:
        player.position = complex(math.copysign(front, x), y)
