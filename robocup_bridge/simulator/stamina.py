"""Tiring and recovering."""

from numba.extending import register_jitable

from robocup_bridge.percept import Record
from robocup_bridge.simulator import rules


@register_jitable
def recover(player: Record) -> None:
    """One cycle's recovery. Running low costs effort, and recovery for the rest of the half."""
    share = player.stamina / rules.STAMINA_MAX
    if share <= rules.RECOVER_DEC_THR:
        player.recovery = max(player.recovery - rules.RECOVER_DEC, rules.RECOVER_MIN)
    if share <= rules.EFFORT_DEC_THR:
        player.effort = max(player.effort - rules.EFFORT_DEC, player.type.effort_min)
    if share >= rules.EFFORT_INC_THR:
        player.effort = min(player.effort + rules.EFFORT_INC, player.type.effort_max)
    room = min(rules.STAMINA_MAX - player.stamina, player.capacity)
    gain = min(player.recovery * player.type.stamina_inc_max, room)
    player.stamina += gain
    player.capacity -= gain


@register_jitable
def refresh(player: Record) -> None:
    player.stamina, player.capacity = rules.STAMINA_MAX, rules.STAMINA_CAPACITY
    player.effort, player.recovery = player.type.effort_max, 1.0
