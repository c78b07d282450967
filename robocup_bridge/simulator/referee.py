"""The referee, once things have moved: the clock, goals, the ball going out, and restarts."""

from numba.extending import register_jitable

from robocup_bridge.game import pitch
from robocup_bridge.game.play_modes import Mode, is_restart, is_stoppage
from robocup_bridge.game.vectors import length
from robocup_bridge.percept import MAX_PLAYERS, NEITHER, Record
from robocup_bridge.simulator import calls, rules
from robocup_bridge.simulator.placing import place_player
from robocup_bridge.simulator.stamina import refresh
from robocup_bridge.simulator.state import NOBODY

_OUT_X, _OUT_Y = pitch.HALF_LENGTH + rules.BALL_SIZE, pitch.HALF_WIDTH + rules.BALL_SIZE
_CORNER_X, _CORNER_Y = pitch.HALF_LENGTH - rules.CKICK_MARGIN, pitch.HALF_WIDTH - rules.CKICK_MARGIN


@register_jitable
def referee(match: Record) -> None:
    match.countdown -= 1
    ball_dropped = False
    if is_stoppage(match.mode):
        if match.countdown == 0:
            _end_stoppage(match)
    else:
        match.time += 1
        if match.time >= match.half_cycles * (match.half + 1):
            _end_half(match)
        else:
            ball_dropped = _watch_play(match)
    for player in match.players:
        if player.present:
            place_player(match, player, ball_dropped)
    match.previous_ball = match.ball.position


@register_jitable
def _end_stoppage(match: Record) -> None:
    if match.mode == Mode.BEFORE_KICK_OFF.value:
        _prepare_players(match)
        calls.stop_play(match, Mode.KICK_OFF.value, match.half, 0j)
        return
    if match.mode == Mode.GOAL.value:
        calls.stop_play(match, Mode.KICK_OFF.value, 1 - match.mode_side, 0j)
    else:
        calls.stop_play(match, Mode.FREE_KICK.value, 1 - match.mode_side, match.ball.position)
    match.time += 1


@register_jitable
def _prepare_players(match: Record) -> None:
    """Before the first half, a team's goalie keeps the default type and the others get the next."""
    for player in match.players:
        if match.heterogeneous and match.half == 0 and player.present and not player.goalie:
            player.type_id = player.number - 1
            for number in range(player.number, MAX_PLAYERS):
                player.type_id += match.players[player.side * MAX_PLAYERS + number].goalie
            player.type = match.types[player.type_id]
        refresh(player)


@register_jitable
def _end_half(match: Record) -> None:
    if match.half == 0:
        match.half, match.time = 1, match.half_cycles
        calls.announce(match, Mode.HALF_TIME.value, NEITHER)
        calls.stop_play(match, Mode.BEFORE_KICK_OFF.value, NEITHER, 0j)
    else:
        match.time = 2 * match.half_cycles
        calls.announce(match, Mode.TIME_UP.value, NEITHER)
        calls.stop_play(match, Mode.TIME_OVER.value, NEITHER, match.ball.position)


@register_jitable
def _watch_play(match: Record) -> bool:
    """Make whatever call the ball's place asks for. True if that is to drop it."""
    ball = match.ball.position
    if match.mode == Mode.GOAL_KICK.value and not calls.in_penalty_area(ball, rules.BALL_SIZE):
        calls.play_on(match)
    if match.holder != NOBODY and not calls.may_handle(match.mode_side, ball):
        calls.call_fault(match, Mode.CATCH_FAULT.value, match.mode_side)
    elif abs(ball.real) > _OUT_X:
        _judge_goal_line(match, ball)
    elif abs(ball.imag) > _OUT_Y and match.last_side != NEITHER:
        calls.stop_play(match, Mode.KICK_IN.value, 1 - match.last_side, calls.on_pitch(ball))
    elif abs(ball.imag) > _OUT_Y or _has_stalled(match, ball):
        match.stuck_near, match.stuck_cycles = ball, 0
        calls.stop_play(match, Mode.DROP_BALL.value, NEITHER, calls.free_kick_spot(ball, NEITHER))
        calls.play_on(match)
        return True
    return False


@register_jitable
def _has_stalled(match: Record, ball: complex) -> bool:
    """Whether nobody has taken a restart, or the ball has stayed in one spot, for too long."""
    if is_restart(match.mode) or length(ball - match.stuck_near) > rules.BALL_STUCK_AREA:
        match.stuck_near, match.stuck_cycles = ball, 0
        return bool(is_restart(match.mode) and match.countdown == 0)
    match.stuck_cycles += 1
    return bool(match.stuck_cycles >= rules.DROP_BALL_TIME)


@register_jitable
def _judge_goal_line(match: Record, ball: complex) -> None:
    defender = calls.end_of(ball)
    if _went_between_the_posts(match.previous_ball, ball):
        match.goals[1 - defender] += 1
        mode, side, spot = Mode.GOAL.value, 1 - defender, ball
    elif match.last_side == defender:
        mode, side = Mode.CORNER_KICK.value, 1 - defender
        spot = calls.mirrored(_CORNER_X, _CORNER_Y, ball)
    else:
        mode, side = Mode.GOAL_KICK.value, defender
        spot = calls.mirrored(pitch.GOAL_AREA_X, pitch.GOAL_AREA_Y, ball)
    calls.stop_play(match, mode, side, spot)


@register_jitable
def _went_between_the_posts(before: complex, after: complex) -> bool:
    if abs(before.real) > _OUT_X:
        return False
    share = (_OUT_X - abs(before.real)) / (abs(after.real) - abs(before.real))
    return abs((before + share * (after - before)).imag) <= pitch.GOAL_Y + pitch.POST_RADIUS
