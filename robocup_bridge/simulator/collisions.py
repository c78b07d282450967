"""Parting things that overlap at the end of a cycle. A fast ball can pass through a player."""

from numba.extending import register_jitable

from robocup_bridge.game.play_modes import Mode
from robocup_bridge.game.vectors import length_squared, polar, resized
from robocup_bridge.percept import Record
from robocup_bridge.simulator.chance import uniform
from robocup_bridge.simulator.rules import BALL_SIZE, PLAYER_SIZE
from robocup_bridge.simulator.state import WITH_BALL, WITH_PLAYER

_ROUNDS = 10  # Parting two things can push one into a third.
_CLEARANCE = 1e-10
_REBOUND = -0.1


@register_jitable
def resolve_collisions(match: Record) -> None:
    match.ball.collisions = 0
    for _ in range(_ROUNDS):
        if not _find_escapes(match):
            break
        _escape(match.ball)
        for player in match.players:
            _escape(player)
    if match.ball.collisions:
        match.ball.velocity *= _REBOUND
    for player in match.players:
        if player.collisions & (WITH_BALL | WITH_PLAYER):
            player.velocity *= _REBOUND


@register_jitable
def _find_escapes(match: Record) -> bool:
    """Note for each overlap where the two would be clear of each other. False if there is none."""
    ball, players, found = match.ball, match.players, False
    for player in players:
        if not player.present:
            continue
        gap = player.position - ball.position
        if length_squared(gap) < (BALL_SIZE + PLAYER_SIZE) ** 2 and player.index != match.holder:
            step = _step_apart(match, gap, BALL_SIZE + PLAYER_SIZE)
            ball_share = 0.5 if match.mode == Mode.PLAY_ON.value else 0.0  # A dead ball stays put.
            _note(ball, -ball_share * step, WITH_PLAYER)
            _note(player, (1.0 - ball_share) * step, WITH_BALL)
            found = True
        for index in range(player.index):
            other = players[index]
            gap = player.position - other.position
            if length_squared(gap) < (2 * PLAYER_SIZE) ** 2 and other.present:
                step = _step_apart(match, gap, 2 * PLAYER_SIZE)
                _note(other, -0.5 * step, WITH_PLAYER)
                _note(player, 0.5 * step, WITH_PLAYER)
                found = True
    return found


@register_jitable
def _step_apart(match: Record, gap: complex, contact: float) -> complex:
    """What must be added to the gap between two centres."""
    away = gap if length_squared(gap) > 0.0 else polar(1.0, uniform(match, -180.0, 180.0))
    return resized(away, contact + _CLEARANCE) - gap


@register_jitable
def _note(thing: Record, step: complex, collision: int) -> None:
    thing.escape_sum += step
    thing.escapes += 1
    thing.collisions |= collision


@register_jitable
def _escape(thing: Record) -> None:
    if thing.escapes:
        thing.position += thing.escape_sum * (1.0 / thing.escapes)
        thing.escape_sum, thing.escapes = 0j, 0
