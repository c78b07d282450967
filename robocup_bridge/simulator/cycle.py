"""One cycle of every match in a batch: the simulator's two compiled entry points."""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from playsense_jit import kernel
from robocup_bridge.actions import Actions, Verb, order
from robocup_bridge.game.play_modes import Mode
from robocup_bridge.game.vectors import polar
from robocup_bridge.percept import Record, Senses
from robocup_bridge.simulator.collisions import resolve_collisions
from robocup_bridge.simulator.commands import TOUCHING, obey
from robocup_bridge.simulator.motion import move_ball, move_player
from robocup_bridge.simulator.referee import referee
from robocup_bridge.simulator.sensing import sense
from robocup_bridge.simulator.stamina import recover
from robocup_bridge.simulator.state import NOBODY, WITH_BALL
from robocup_bridge.simulator.touches import judge_touch


@kernel()
def advance(matches: NDArray[np.void], actions: Actions) -> bool:
    """Carry out the actions, and clear them. False, and no change, if one is not finite."""
    action: Record
    for action in actions.ravel():
        for number in (action.first, action.second, action.turn_neck):
            if not np.isfinite(number):
                return False
    for row, match in enumerate(matches):
        match.cycle += 1
        match.calls_made, match.hardest_kick = 0, 0.0
        for player in match.players:
            if player.present:
                action = actions[player.side, row, player.number - 1]
                player.collisions = 0
                obey(match, player, action)
                order(action, Verb.NONE.value, 0.0, 0.0)
                action.turn_neck, action.view_width = 0.0, 0
        if match.mode != Mode.TIME_OVER.value:
            _move_everything(match)
            referee(match)
        for player in match.players:
            if player.present:
                player.catch_ban = max(player.catch_ban - 1, 0)
                recover(player)
    return True


@kernel()
def perceive(matches: NDArray[np.void], senses: Senses) -> None:
    for row, match in enumerate(matches):
        for player in match.players:
            if player.present:
                sense(match, player, senses[player.side, row, player.number - 1])


@register_jitable
def _move_everything(match: Record) -> None:
    move_ball(match)
    for player in match.players:
        if match.mode == Mode.BEFORE_KICK_OFF.value:
            player.velocity = player.push = 0j
        elif player.present:
            move_player(match, player)
    resolve_collisions(match)
    for player in match.players:
        if player.present and player.collisions & WITH_BALL:
            judge_touch(match, player)
    if match.holder != NOBODY:
        holder = match.players[match.holder]
        match.ball.position = holder.position + polar(TOUCHING, holder.body)
