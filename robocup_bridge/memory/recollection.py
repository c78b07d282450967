"""What a player recalls of the pitch: all that it has seen, carried forward to this cycle.

A league player turns its neck, and acts between its views, so no one view explains its commands.
This is perception alone. It holds no notion of what to do.
"""

import math
from typing import TypeAlias

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from playsense_jit import kernel
from robocup_bridge.actions import Actions, Verb
from robocup_bridge.game.play_modes import Mode
from robocup_bridge.game.team_names import is_same_team
from robocup_bridge.game.vectors import bearing, capped, length, polar, wrap
from robocup_bridge.memory.belief import BELIEF, offset_of, reckon, take_view
from robocup_bridge.percept import MAX_PLAYERS, Kind, Record, Senses
from robocup_bridge.simulator.rules import VISIBLE_DISTANCE
from robocup_bridge.simulator.vision import VIEW_ANGLES

Recollections: TypeAlias = NDArray[np.void]
"""An array of `RECOLLECTION`, with a row for each player."""

SECTORS = 24  # Of the horizon. The first is centred on the direction of attack.
LONG_AGO = 30  # Cycles, after which a player that was seen is forgotten.

_OTHER = np.dtype(
    [
        ("position", np.complex64),
        ("freshness", np.int8),  # From `LONG_AGO` when seen, down to 0 for an empty row.
        ("ours", np.bool_),
        ("number", np.int8),
    ],
    align=True,
)

RECOLLECTION = np.dtype(
    [
        ("belief", BELIEF),
        ("others", _OTHER, (2 * MAX_PLAYERS,)),
        ("looked", np.int8, (SECTORS,)),  # The freshness of each sector.
        ("ball_freshness", np.int8),
        ("ball_missed", np.bool_),  # Whether it has looked where the ball should be, in vain.
        ("mode", np.int8),
        ("mode_is_ours", np.bool_),
        ("mode_cycles", np.int32),
        ("moves", np.int32),  # In this mode.
        ("previous_verb", np.int8),
        # As in `SENSES`, but the velocity is turned to the body.
        ("velocity", np.complex64),
        *((name, np.float32) for name in ("stamina", "effort", "neck")),
        *((name, np.int8) for name in ("number", "view_width", "tackling")),
        ("view_age", np.int32),
        ("goalie", np.bool_),
    ],
    align=True,
)

_SAME_PLAYER = 2.0  # Metres between a nameless player and a remembered one.
_SLACK = 5.0  # Degrees inside the view's edge, within which an object may have been just outside.
_BLUR = 0.012  # Of a ball's distance: so much of its told speed may be rounding.
_ROUGHNESS = 0.15  # Metres by which a close ball may seem to stray, as distances are rounded.


@kernel()
def recollect(
    recollections: Recollections, senses: Senses, previous: Actions, rows: NDArray[np.int64]
) -> None:
    """Bring `rows` forward by a cycle, given what each player did in the one before."""
    for row in rows:
        mind, player = recollections[row], senses[row]
        _note_body(mind, player, previous[row])
        _fade(mind)
        if player.mode != Mode.PLAY_ON.value and player.mode != Mode.GOAL_KICK.value:
            mind.belief.ball_velocity = 0j
        reckon(mind.belief, player, previous[row])
        if player.view_cycle != mind.belief.view_cycle:
            expected = mind.belief.ball * polar(1.0, -mind.belief.facing)
            rolling = mind.belief.ball_velocity
            take_view(mind.belief, player)
            if length(mind.belief.ball_velocity - rolling) < _BLUR * length(mind.belief.ball):
                mind.belief.ball_velocity = rolling
            half_view = VIEW_ANGLES[1][player.view_width] / 2
            _note_ball(mind, player, expected * polar(1.0, mind.belief.facing), half_view)
            _note_others(mind, player, half_view)
            for sector in range(SECTORS):
                if _was_in_view(mind.belief, sector * 360 / SECTORS, half_view):
                    mind.looked[sector] = LONG_AGO


def mirrored(recollections: Recollections) -> Recollections:
    """The same scenes with left and right exchanged. The shirt number is lost: roles have sides."""
    mirror = recollections.copy()
    belief = mirror["belief"]
    for points in (belief["position"], belief["ball"], belief["ball_velocity"]):
        points.imag *= -1
    for part in (belief["facing"], mirror["neck"], mirror["velocity"].imag):
        part *= -1
    mirror["others"]["position"].imag *= -1
    mirror["looked"][:, 1:], mirror["number"] = recollections["looked"][:, :0:-1], 0
    return mirror


@register_jitable
def _note_body(mind: Record, player: Record, previous: Record) -> None:
    ours = player.mode_side == player.side
    if player.mode != mind.mode or ours != mind.mode_is_ours:
        mind.mode, mind.mode_is_ours, mind.mode_cycles, mind.moves = player.mode, ours, 0, 0
    mind.mode_cycles += 1
    mind.moves += previous.verb == Verb.MOVE.value
    mind.previous_verb = previous.verb
    mind.velocity = polar(player.speed, player.neck + player.speed_direction)
    mind.stamina, mind.effort, mind.neck = player.stamina, player.effort, player.neck
    mind.number, mind.goalie, mind.tackling = player.number, player.goalie, player.tackling
    mind.view_width, mind.view_age = player.view_width, player.cycle - player.view_cycle


@register_jitable
def _fade(mind: Record) -> None:
    mind.ball_freshness = max(mind.ball_freshness - 1, 0)
    for sector in range(SECTORS):
        mind.looked[sector] = max(mind.looked[sector] - 1, 0)
    for other in mind.others:
        other.freshness = max(other.freshness - 1, 0)


@register_jitable
def _was_in_view(belief: Record, direction: float, half_view: float) -> bool:
    return abs(wrap(direction - belief.view_facing)) < half_view - _SLACK


@register_jitable
def _note_ball(mind: Record, player: Record, expected: complex, half_view: float) -> None:
    """A ball that is only sensed has no speed told, but how far it has strayed gives that."""
    belief = mind.belief
    if belief.unseen_views:
        is_close = length(expected) < VISIBLE_DISTANCE - 1.0
        mind.ball_missed |= is_close or _was_in_view(belief, bearing(expected), half_view)
        return
    for seen in player.objects[: player.seen]:
        if seen.kind == Kind.BALL.value and not seen.in_view:
            stray = belief.ball - expected
            if length(stray) > _ROUGHNESS and mind.ball_freshness:
                belief.ball_velocity += capped(stray / (LONG_AGO - mind.ball_freshness), 3.0)
    mind.ball_freshness, mind.ball_missed = LONG_AGO, False


@register_jitable
def _note_others(mind: Record, player: Record, half_view: float) -> None:
    belief = mind.belief
    for other in mind.others:
        offset = other.position - belief.position
        if other.freshness and _was_in_view(belief, bearing(offset), half_view + _SLACK):
            other.freshness = 0
    for seen in player.objects[: player.seen]:
        if seen.kind == Kind.PLAYER.value and not math.isnan(seen.distance):
            position = belief.position + offset_of(belief, seen)
            ours = is_same_team(seen.team, player.team)
            other = mind.others[_row_for(mind, seen, position, ours)]
            if seen.in_view or not other.freshness:
                other.ours, other.number = ours, seen.number
            other.position, other.freshness = position, LONG_AGO


@register_jitable
def _row_for(mind: Record, seen: Record, position: complex, ours: bool) -> int:
    """The row of the remembered player that this one is, or else of the stalest."""
    stalest = 0
    for row, other in enumerate(mind.others):
        is_named = seen.number > 0 and other.number == seen.number and other.ours == ours
        is_there = not seen.in_view and length(other.position - position) < _SAME_PLAYER
        if other.freshness and (is_named or is_there):
            return row
        if other.freshness < mind.others[stalest].freshness:
            stalest = row
    return stalest
