"""What a player does in one cycle, as a record: the array form of its commands."""

from enum import IntEnum
from typing import TypeAlias, get_args

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from robocup_bridge.percept import Record
from robocup_bridge.protocol.commands import Catch, Dash, Kick, Move, Turn, ViewWidth

Actions: TypeAlias = NDArray[np.void]
"""An array of `ACTION`, with a row for each player. A row of zeros does nothing."""
Deed: TypeAlias = Dash | Turn | Kick | Move | Catch
"""The commands of which a player gets one a cycle."""

VIEW_WIDTHS: tuple[ViewWidth, ...] = get_args(ViewWidth)


class Verb(IntEnum):
    NONE = 0
    DASH = 1
    TURN = 2
    KICK = 3
    MOVE = 4
    CATCH = 5


ACTION = np.dtype(
    [
        ("verb", np.int8),
        ("first", np.float64),  # The command's arguments, in the protocol's order.
        ("second", np.float64),
        ("turn_neck", np.float64),
    ],
    align=True,
)

_DEEDS = {Verb[kind.head.upper()]: kind for kind in get_args(Deed)}
_VERBS = {kind: verb for verb, kind in _DEEDS.items()}


@register_jitable
def order(action: Record, verb: int, first: float, second: float) -> None:
    action.verb, action.first, action.second = verb, first, second


def as_action(command: Deed, turn_neck: float = 0.0) -> tuple[int, float, float, float]:
    """What to assign to a row of `ACTION`.

    >>> as_action(Kick(100, -20))
    (<Verb.KICK: 3>, 100, -20, 0.0)
    """
    first, second, *_ = *vars(command).values(), None
    return _VERBS[type(command)], first, second or 0.0, turn_neck


def as_command(action: np.void) -> Deed | None:
    """The command in a row of `ACTION`, with its numbers rounded as they are sent."""
    verb, first, second, _ = action.item()
    if verb == Verb.NONE:
        return None
    stated = 1 if verb in (Verb.TURN, Verb.CATCH) or (verb == Verb.DASH and not second) else 2
    command: Deed = _DEEDS[Verb(verb)](
        *(round(value, 2) + 0.0 for value in (first, second)[:stated])
    )
    return command
