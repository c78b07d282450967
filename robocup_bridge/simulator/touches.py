"""What the referee makes of a player who kicks, touches or catches the ball."""

from numba.extending import register_jitable

from robocup_bridge.game.play_modes import Mode, is_restart
from robocup_bridge.percept import Record
from robocup_bridge.simulator import calls
from robocup_bridge.simulator.state import DASHES, NOBODY


@register_jitable
def judge_kick(match: Record, player: Record, strength: float) -> None:
    if is_restart(match.mode) and match.taker != player.index:
        match.taker, match.taker_dashes = player.index, player.counts[DASHES]
        if match.mode != Mode.GOAL_KICK.value:  # That lasts until the ball leaves the area.
            calls.play_on(match)
    judge_touch(match, player)
    if strength >= match.hardest_kick:
        match.last_side, match.hardest_kick = player.side, strength


@register_jitable
def judge_touch(match: Record, player: Record) -> None:
    """Whoever restarts play may not run after the ball and play it again."""
    if match.hardest_kick == 0.0:
        match.last_side = player.side
    if match.taker != player.index:
        match.taker = NOBODY
    elif player.counts[DASHES] > match.taker_dashes:
        calls.call_fault(match, Mode.FREE_KICK_FAULT.value, player.side)


@register_jitable
def judge_catch(match: Record, goalie: Record) -> None:
    calls.announce(match, Mode.GOALIE_CATCH_BALL.value, goalie.side)
    if calls.may_handle(goalie.side, match.ball.position):
        spot = calls.on_pitch(match.ball.position)
        calls.stop_play(match, Mode.FREE_KICK.value, goalie.side, spot)
        match.holder, match.holder_moves = goalie.index, 0
    else:
        calls.call_fault(match, Mode.CATCH_FAULT.value, goalie.side)
