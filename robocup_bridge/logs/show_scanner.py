"""Reads one cycle of an .rcg into the simulator's state.

    (show TIME ((b) X Y VX VY) PLAYER...)
    ((l 7) TYPE STATE X Y VX VY BODY NECK [ARM_X ARM_Y] (v ...) (s STAMINA ...) (c COUNT...))

Version 5 adds a fourth number to `s`, and version 6 a group `fp` and a twelfth count.
"""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from playsense_jit import kernel
from robocup_bridge.percept import MAX_PLAYERS, Record
from robocup_bridge.protocol.scanning import FAILED, peek, scan_number
from robocup_bridge.server.show import COUNTS, GOALIE, KICKING, STANDING

SHOWN = np.dtype([("state", np.int64), ("counts", np.int32, (len(COUNTS),))], align=True)
"""What an .rcg tells of a player that the simulator's state has no place for."""

_OPEN, _CLOSE, _SPACE, _BALL, _LEFT, _RIGHT, _STAMINA, _COUNTS = b"() blrsc"
_ZERO, _HEX = b"0x"
_HEX_DIGITS = np.array([b"0123456789abcdef".find(byte) for byte in range(256)])
_MOST_NUMBERS = 16


@kernel()
def scan_show(line: bytes, at: int, matches: NDArray[np.void], shown: NDArray[np.void]) -> bool:
    """Fill in the first match and `shown` from what follows the time. False if it is malformed."""
    match: Record = matches[0]
    numbers = np.zeros(_MOST_NUMBERS)
    if _name_at(line, at) != _BALL:
        return False
    count, at = _scan_numbers(line, at + len(" ((b)"), numbers)
    if count != 4 or peek(line, at) != _CLOSE:
        return False
    match.ball.position, match.ball.velocity = _point(numbers, 0), _point(numbers, 2)
    at += 1
    for player in match.players:
        player.present = False
    while _name_at(line, at) in (_LEFT, _RIGHT):
        side = int(_name_at(line, at) == _RIGHT)
        number, at = scan_number(line, at + len(" ((l "))
        if peek(line, at) != _CLOSE or not 1 <= number <= MAX_PLAYERS:
            return False
        index = side * MAX_PLAYERS + int(number) - 1
        at = _scan_player(line, at + 1, match.players[index], shown[index], numbers)
    return peek(line, at) == _CLOSE and at + 1 == len(line)


@register_jitable
def _name_at(line: bytes, at: int) -> int:
    opens = peek(line, at) == _SPACE and peek(line, at + 1) == peek(line, at + 2) == _OPEN
    return peek(line, at + 3) if opens else 0


@register_jitable
def _scan_player(
    line: bytes, at: int, player: Record, shown: Record, numbers: NDArray[np.float64]
) -> int:
    _, at = scan_number(line, at + 1)
    shown.state, at = _scan_state(line, at)
    count, at = _scan_numbers(line, at, numbers)
    if count < 6:
        return FAILED
    player.position, player.velocity = _point(numbers, 0), _point(numbers, 2)
    player.body, player.neck = numbers[4], numbers[5]
    player.present = shown.state & STANDING
    player.goalie, player.kicking = shown.state & GOALIE, shown.state & KICKING
    while peek(line, at) == _SPACE and peek(line, at + 1) == _OPEN:
        tag = peek(line, at + 2)
        count, at = _scan_numbers(line, at + 3, numbers)
        if tag == _STAMINA:
            player.stamina, player.effort, player.capacity = numbers[0], numbers[1], numbers[3]
        elif tag == _COUNTS:
            for counted in range(len(shown.counts)):
                shown.counts[counted] = numbers[counted]
        while peek(line, at) not in (_CLOSE, 0):
            at += 1
        at += at != FAILED
    return at + 1 if peek(line, at) == _CLOSE else FAILED


@register_jitable
def _scan_numbers(line: bytes, at: int, numbers: NDArray[np.float64]) -> tuple[int, int]:
    """As many as follow, each after a space. The rest of `numbers` becomes 0."""
    count = 0
    while count < len(numbers) and peek(line, at) == _SPACE:
        value, after = scan_number(line, at + 1)
        if after == FAILED:
            break
        numbers[count], at, count = value, after, count + 1
    for rest in range(count, len(numbers)):
        numbers[rest] = 0.0
    return count, at


@register_jitable
def _scan_state(line: bytes, at: int) -> tuple[int, int]:
    """A space, then 0 or such as 0x1a."""
    if peek(line, at) != _SPACE or peek(line, at + 1) != _ZERO:
        return 0, FAILED
    state, at = 0, at + 2 + (peek(line, at + 2) == _HEX)
    while _HEX_DIGITS[peek(line, at)] >= 0:
        state, at = 16 * state + _HEX_DIGITS[line[at]], at + 1
    return state, at


@register_jitable
def _point(numbers: NDArray[np.float64], first: int) -> complex:
    return complex(numbers[first], numbers[first + 1])
