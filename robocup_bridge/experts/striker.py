"""A team that keeps a formation, sends only its nearest player for the ball, and passes.

A player always faces the ball, and runs sideways or backward where it must. So it seldom loses
sight of the ball, and an imitator that is unsure of its place still picks the right command.
"""

import math

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from playsense_jit import kernel
from robocup_bridge.actions import ACTION, Actions, Verb, order
from robocup_bridge.game.pitch import HALF_LENGTH, HALF_WIDTH
from robocup_bridge.game.play_modes import is_restart, is_stoppage
from robocup_bridge.game.team_names import is_same_team
from robocup_bridge.game.vectors import bearing, clip, length, polar, resized, wrap
from robocup_bridge.habits import Habits
from robocup_bridge.memory.belief import BELIEF, INERTIA, kick_rate, offset_of, update
from robocup_bridge.percept import Kind, Record, Senses
from robocup_bridge.simulator.rules import BALL_DECAY, BALL_SPEED_MAX
from robocup_bridge.team import Routines, Rows, Team, kick_off_place

_REACH = 0.95  # Metres. The shortest of any type is 0.985.
_ASKEW, _HALF_VIEW, _SEARCH = 15.0, 60.0, 110.0  # Degrees.
_LOOK_AHEAD, _BERTH = 20.0, 45.0
_RUNNING_SPEED, _DRIBBLE_SPEED, _BURST_SPEED = 0.8, 1.2, 1.8  # Metres a cycle.
_SHOOTING_RANGE, _SHORTEST_PASS, _LONGEST_PASS = 24.0, 6.0, 28.0
_PRESSED, _PASSING_LANE = 5.0, 2.0  # An opponent's distance from the player, and from a pass.
_REST_AFTER_RESTART = 15  # Cycles. To run after one's own restart and play it again is a fault.


class Striker(Team):
    """It decides in every cycle, and gets a view in every second one."""

    habits = Habits(protocol=19)

    def __init__(self, size: int, seed: int = 0) -> None:
        super().__init__(size)
        self._beliefs = np.zeros(size, BELIEF)

    def decide(self, senses: Senses, routines: Routines, rows: Rows) -> Actions:
        actions = np.zeros(len(rows), ACTION)
        _decide(senses, routines, self._beliefs, rows, actions)
        return actions


@kernel()
def _decide(
    senses: Senses, routines: Routines, beliefs: NDArray[np.void], rows: Rows, actions: Actions
) -> None:
    for index, row in enumerate(rows):
        player, belief, action = senses[row], beliefs[row], actions[index]
        has_new_view = update(belief, player, routines[row].previous)
        off_ahead = wrap(bearing(belief.ball) - belief.facing)
        theirs = is_restart(player.mode) and player.mode_side != player.side
        may_play = not (is_stoppage(player.mode) or theirs)

        if may_play and belief.unseen_views == 0 and length(belief.ball) < _REACH:
            _kick(action, belief, _choose_kick(player, belief))
            if is_restart(player.mode):
                belief.rests_until = player.cycle + _REST_AFTER_RESTART
        elif has_new_view and (belief.unseen_views > 0 or abs(off_ahead) > _ASKEW):
            forgotten = belief.unseen_views > 1 or abs(off_ahead) < _HALF_VIEW
            angle = _SEARCH if belief.unseen_views > 0 and forgotten else off_ahead
            moment = clip(angle * (1.0 + INERTIA * player.speed), -180.0, 180.0)
            order(action, Verb.TURN.value, moment, 0.0)
        elif is_stoppage(player.mode) or belief.unseen_views > 0:
            order(action, Verb.DASH.value, 0.0, 0.0)
        elif may_play and player.cycle >= belief.rests_until and _is_nearest(player, belief):
            _run(
                action, belief, _meeting_point(belief), clip(player.stamina / 6 - 400, 30.0, 100.0)
            )
        else:
            way = _place_in_formation(player, belief) - belief.position
            spare = clip(player.stamina / 30 - 130, 10.0, 100.0)
            _run(action, belief, way, clip(12.0 * (length(way) - 2.0), 0.0, spare))


@register_jitable
def _run(action: Record, belief: Record, way: complex, power: float) -> None:
    order(action, Verb.DASH.value, power, wrap(bearing(way) - belief.facing))


@register_jitable
def _kick(action: Record, belief: Record, velocity: complex) -> None:
    push = velocity - belief.ball_velocity
    power = min(length(push) / kick_rate(belief), 100.0)
    order(action, Verb.KICK.value, power, wrap(bearing(push) - belief.facing))


@register_jitable
def _is_teammate(player: Record, seen: Record) -> bool:
    return bool(seen.kind == Kind.PLAYER.value and is_same_team(seen.team, player.team))


@register_jitable
def _is_opponent(player: Record, seen: Record) -> bool:
    return bool(seen.kind == Kind.PLAYER.value and seen.in_view and not _is_teammate(player, seen))


@register_jitable
def _is_nearest(player: Record, belief: Record) -> bool:
    for seen in player.objects[: player.seen]:
        if _is_teammate(player, seen):  # noqa: SIM102
            if length(offset_of(belief, seen) - belief.ball) < length(belief.ball) - 1.0:
                return False
    return True


@register_jitable
def _meeting_point(belief: Record) -> complex:
    """The first place on the ball's path that the player can reach in time."""
    ball, velocity = belief.ball, belief.ball_velocity
    for cycles in range(1, 30):
        ball, velocity = ball + velocity, velocity * BALL_DECAY
        if length(ball) < _REACH + _RUNNING_SPEED * cycles:
            break
    return complex(ball)


@register_jitable
def _place_in_formation(player: Record, belief: Record) -> complex:
    """The kick-off line-up, drawn toward the ball. In attack it stays behind it, and so onside."""
    ball, home = belief.position + belief.ball, kick_off_place(player.number)
    x = min(home.real + 8.0 + 0.6 * ball.real, max(ball.real - 3.0, -1.0))
    y = home.imag + 0.3 * ball.imag
    return complex(max(x, 3.0 - HALF_LENGTH), clip(y, 3.0 - HALF_WIDTH, HALF_WIDTH - 3.0))


@register_jitable
def _choose_kick(player: Record, belief: Record) -> complex:
    """The velocity to give the ball: a shot, a pass, a clearance or a touch to run on to."""
    goal = HALF_LENGTH - belief.position
    if length(goal) < _SHOOTING_RANGE:
        return resized(goal - belief.ball, BALL_SPEED_MAX)
    pressed = is_restart(player.mode) or _is_opponent_near(player, belief, 0j, _PRESSED)
    best_gain, best = -3.0 if pressed else 5.0, 0j  # In metres toward the goal.
    for seen in player.objects[: player.seen]:
        if _is_teammate(player, seen) and _SHORTEST_PASS < seen.distance < _LONGEST_PASS:
            mate = offset_of(belief, seen)
            gain = length(goal) - length(goal - mate)
            if gain > best_gain and not _is_opponent_near(player, belief, mate, _PASSING_LANE):
                best_gain, best = gain, mate
    if length(best) > 0.0:  # A ball slows by the same for each metre that it rolls.
        return resized(best - belief.ball, 0.7 + (1.0 - BALL_DECAY) * length(best))
    speed = _BURST_SPEED if pressed else _DRIBBLE_SPEED
    return polar(speed, bearing(goal) + _swerve(player, belief, goal))


@register_jitable
def _swerve(player: Record, belief: Record, way: complex) -> float:
    """Degrees by which to dribble round the nearest opponent who stands in the way."""
    nearest, swerve = _LOOK_AHEAD, 0.0
    for seen in player.objects[: player.seen]:
        if _is_opponent(player, seen) and seen.distance < nearest:
            off_course = bearing(offset_of(belief, seen) * way.conjugate())
            if abs(off_course) < _BERTH:
                nearest, swerve = seen.distance, off_course - math.copysign(_BERTH, off_course)
    return swerve


@register_jitable
def _is_opponent_near(player: Record, belief: Record, end: complex, within: float) -> bool:
    """Whether one is this near to the line from the player to `end`."""
    along = resized(end, 1.0)
    for seen in player.objects[: player.seen]:
        if _is_opponent(player, seen):
            place = offset_of(belief, seen) * along.conjugate()
            if length(place - clip(place.real, 0.0, length(end))) < within:
                return True
    return False
