"""What each command does. Pushes are only added up here: `motion` moves things."""

import math

import numpy as np
from numba.extending import register_jitable

from robocup_bridge.actions import Verb
from robocup_bridge.game.play_modes import Mode, allows_moves, is_stoppage
from robocup_bridge.game.vectors import bearing, clip, length, polar, resized, wrap
from robocup_bridge.percept import Record
from robocup_bridge.simulator import rules, state, touches
from robocup_bridge.simulator.chance import jitter, uniform

TOUCHING = rules.PLAYER_SIZE + rules.BALL_SIZE


@register_jitable
def obey(match: Record, player: Record, action: Record) -> None:
    player.kicking = action.verb == Verb.KICK.value and not player.tackling
    if player.tackling:
        player.tackling -= 1
    elif action.verb == Verb.DASH.value:
        _dash(match, player, action.first, action.second)
    elif action.verb == Verb.TURN.value:
        _turn(match, player, action.first)
    elif action.verb == Verb.KICK.value:
        _kick(match, player, action.first, action.second)
    elif action.verb == Verb.MOVE.value:
        _move(match, player, complex(action.first, action.second))
    elif action.verb == Verb.CATCH.value:
        _catch(match, player, action.first)
    elif action.verb == Verb.TACKLE.value:
        _tackle(match, player, action.first)
    if action.view_width:
        player.view_width, player.low_quality = action.view_width - 1, False
    if action.turn_neck != 0.0:
        neck = player.neck + clip(action.turn_neck, -rules.MAXMOMENT, rules.MAXMOMENT)
        player.neck = clip(neck, -rules.MAXNECKANG, rules.MAXNECKANG)


@register_jitable
def _dash(match: Record, player: Record, power: float, direction: float) -> None:
    player.counts[state.DASHES] += 1
    power, direction = clip(power, 0.0, rules.MAXPOWER), np.rint(clip(direction, -180.0, 180.0))
    if power == 0.0:
        return
    spent = min(power, player.stamina + player.type.extra_stamina)
    player.stamina = max(player.stamina - spent, 0.0)

    in_line = 1.0 if abs(direction) <= 90.0 else rules.BACK_DASH_RATE
    share = rules.SIDE_DASH_RATE + (in_line - rules.SIDE_DASH_RATE) * abs(abs(direction) / 90 - 1)
    rate = player.effort * player.type.dash_power_rate * share
    # When stamina runs short, rcssserver 19 cuts the left leg's power more, and the player veers.
    left, right = spent, 2 * spent * power / (spent + power)
    player.push = polar(rate * (left + right) / 2, player.body + direction)
    if left < right:
        veer = polar(rate * (left - right), direction).real / (2 * rules.PLAYER_SIZE)
        _rotate(match, player, math.degrees(veer))


@register_jitable
def _turn(match: Record, player: Record, moment: float) -> None:
    player.counts[state.TURNS] += 1
    inertia = 1.0 + player.type.inertia_moment * length(player.velocity)
    _rotate(match, player, clip(moment, -rules.MAXMOMENT, rules.MAXMOMENT) / inertia)


@register_jitable
def _rotate(match: Record, player: Record, angle: float) -> None:
    slip = match.noise * uniform(match, -rules.PLAYER_RAND, rules.PLAYER_RAND)
    player.body = wrap(player.body + (1.0 + slip) * angle)


@register_jitable
def awkwardness(ball: complex, kickable_margin: float) -> float:
    """The share of a kick's power that is lost, with the ball at this place before the body."""
    return 0.25 * (abs(bearing(ball)) / 180.0 + (length(ball) - TOUCHING) / kickable_margin)


@register_jitable
def _kick(match: Record, player: Record, power: float, direction: float) -> None:
    ball = (match.ball.position - player.position) * polar(1.0, -player.body)
    if is_stoppage(match.mode) or length(ball) > TOUCHING + player.type.kickable_margin:
        return
    power = clip(power, -rules.MAXPOWER, rules.MAXPOWER)
    lost = awkwardness(ball, player.type.kickable_margin)
    pace = length(match.ball.velocity) / (rules.BALL_SPEED_MAX * rules.BALL_DECAY)
    spread = player.type.kick_rand * power / rules.MAXPOWER * (1.0 + lost + 0.5 * pace)
    aim = player.body + clip(direction, -rules.MAXMOMENT, rules.MAXMOMENT)
    push = polar(power * rules.KICK_POWER_RATE * (1.0 - lost), aim) + jitter(match, spread)
    match.ball.push += push
    player.counts[state.KICKS] += 1
    touches.judge_kick(match, player, length(push))


@register_jitable
def _tackle(match: Record, player: Record, direction: float) -> None:
    player.tackling = rules.TACKLE_CYCLES
    ball = (match.ball.position - player.position) * polar(1.0, -player.body)
    ahead, aside = ball.real / rules.TACKLE_DIST, ball.imag / rules.TACKLE_WIDTH
    failure = ahead**rules.TACKLE_EXPONENT + aside**rules.TACKLE_EXPONENT
    if is_stoppage(match.mode) or ahead <= 0.0 or uniform(match, 0.0, 1.0) < failure:
        return
    direction = clip(direction, -rules.MAXMOMENT, rules.MAXMOMENT)
    power = rules.MAXPOWER * (1.0 - abs(direction) / 180.0) * (1.0 - abs(bearing(ball)) / 360.0)
    push = polar(power * rules.KICK_POWER_RATE, player.body + direction)
    match.ball.push += push
    touches.judge_kick(match, player, length(push))


@register_jitable
def _move(match: Record, player: Record, place: complex) -> None:
    if match.holder == player.index:
        allowed = match.holder_moves < rules.GOALIE_MAX_MOVES
        match.holder_moves += allowed
    else:
        allowed = allows_moves(match.mode)
    if allowed:
        player.position = place * (1 - 2 * player.side)
        player.counts[state.MOVES] += 1


@register_jitable
def _catch(match: Record, player: Record, direction: float) -> None:
    if not player.goalie or player.catch_ban > 0 or match.mode != Mode.PLAY_ON.value:
        return
    player.catch_ban = rules.CATCH_BAN_CYCLE
    arms = polar(1.0, player.body + clip(direction, -rules.MAX_CATCH_ANGLE, rules.MAX_CATCH_ANGLE))
    offset = match.ball.position - player.position
    ball = offset * arms.conjugate()
    # Longer arms reach as much further as they are unsure closer in.
    stretch = rules.CATCHABLE_AREA_L * (player.type.catchable_area_l_stretch - 1.0)
    beyond = ball.real - rules.CATCHABLE_AREA_L
    if ball.real < 0.0 or beyond > stretch or abs(ball.imag) > rules.CATCHABLE_AREA_W / 2:
        return
    player.counts[state.CATCHES] += 1
    if beyond <= uniform(match, -stretch, stretch):
        player.position = match.ball.position - resized(offset, TOUCHING)
        player.body, player.velocity = bearing(offset), 0j
        touches.judge_catch(match, player)
    else:  # The ball bounces off the hands.
        match.ball.push -= 2 * (match.ball.velocity * arms.conjugate()).real * arms
        touches.judge_touch(match, player)
