"""What a player feels of itself, and when it gets a view."""

import math

from numba.extending import register_jitable

from robocup_bridge.game.vectors import bearing, length, wrap
from robocup_bridge.habits import CYCLE_MS, CYCLES_A_VIEW
from robocup_bridge.percept import Record
from robocup_bridge.simulator.vision import look, quantize

_TICK_MS = 37.5
_TICKS_A_VIEW = (2, 4, 8)  # By width. Low quality takes half as many.


@register_jitable
def sense(match: Record, player: Record, senses: Record) -> None:
    senses.cycle, senses.time = match.cycle, match.time
    senses.mode, senses.mode_side = match.mode, match.mode_side
    senses.stamina, senses.effort = player.stamina, player.effort
    senses.speed = quantize(length(player.velocity), 0.01)
    senses.speed_direction = math.trunc(wrap(bearing(player.velocity) - player.body - player.neck))
    senses.neck = math.trunc(player.neck)
    senses.tackling, senses.view_width = player.tackling, player.view_width
    _schedule_views(match, player)
    if player.views_due:
        senses.seen, senses.view_cycle = look(match, player, senses.objects), match.cycle


@register_jitable
def _schedule_views(match: Record, player: Record) -> None:
    """Without synch_see, views keep a beat of their own, and some cycles get none or several."""
    if player.synch_see:
        ms, tick_ms, needed = 0.0, float(CYCLE_MS), CYCLES_A_VIEW[player.view_width]
    else:
        ms, tick_ms = -match.cycle * CYCLE_MS % _TICK_MS, _TICK_MS
        needed = _TICKS_A_VIEW[player.view_width] // (1 + player.low_quality)
    player.views_due = 0
    while ms < CYCLE_MS:
        player.view_ticks += 1
        if player.view_ticks >= needed:
            player.view_ms[player.views_due] = ms
            player.view_ticks = 0
            player.views_due += 1
        ms += tick_ms
