"""What a player does in one cycle, as a record: the array form of its commands."""

from dataclasses import MISSING, fields
from enum import IntEnum
from typing import Any, TypeAlias, cast, get_args

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from robocup_bridge.percept import Record
from robocup_bridge.protocol.commands import (
    BodyCommand,
    ChangeView,
    Command,
    Tackle,
    TurnNeck,
    ViewWidth,
)

Actions: TypeAlias = NDArray[np.void]
"""An array of `ACTION`, with a row for each player. A row of zeros does nothing."""

VIEW_WIDTHS: tuple[ViewWidth, ...] = get_args(ViewWidth)


_KINDS = dict(enumerate(get_args(BodyCommand), 1))
_VERBS = {kind: verb for verb, kind in _KINDS.items()}

_NAMES = "NONE", *(kind.head.upper() for kind in _VERBS)
Verb = cast(Any, IntEnum)("Verb", _NAMES, module=__name__, start=0)
"""NONE, then DASH, TURN and the rest of `BodyCommand` in its order."""

_NEEDS_SECOND = {
    verb
    for verb, kind in _KINDS.items()
    if sum(field.default is MISSING for field in fields(kind)) == 2
}

ACTION = np.dtype(
    [
        ("verb", np.int8),
        ("first", np.float64),  # The command's numbers, in the protocol's order.
        ("second", np.float64),
        ("turn_neck", np.float64),
        ("view_width", np.int8),  # A place in `VIEW_WIDTHS`, from 1. With 0 the view stays.
    ],
    align=True,
)


@register_jitable
def order(action: Record, verb: int, first: float, second: float) -> None:
    action.verb, action.first, action.second = verb, first, second


def as_action(*commands: Command | None) -> tuple[int, float, float, float, int]:
    """What to assign to a row of `ACTION`. A command that has no place in one is left out.

    >>> from robocup_bridge import Kick
    >>> as_action(Kick(100, -20), ChangeView("narrow"))
    (3, 100, -20, 0.0, 1)
    """
    verb, first, second, turn_neck, view = 0, 0.0, 0.0, 0.0, 0
    for command in commands:
        if kind_verb := _VERBS.get(type(command)):
            numbers = iter(vars(command).values())
            verb, first = kind_verb, next(numbers)
            second = 0.0 if type(command) is Tackle else next(numbers, None) or 0.0
        elif isinstance(command, TurnNeck):
            turn_neck = command.moment
        elif isinstance(command, ChangeView):
            view = VIEW_WIDTHS.index(command.width) + 1
    return verb, first, second, turn_neck, view


def as_commands(action: np.void) -> list[Command]:
    """The commands in a row of `ACTION`, with their numbers rounded as they are sent."""
    verb, *numbers, view = action.item()
    first, second, turn_neck = (round(value, 2) + 0.0 for value in numbers)
    commands: list[Command] = []
    if verb != Verb.NONE:
        has_second = verb in _NEEDS_SECOND or second
        commands.append(_KINDS[verb](first, second) if has_second else _KINDS[verb](first))
    if turn_neck:
        commands.append(TurnNeck(turn_neck))
    if view:
        commands.append(ChangeView(VIEW_WIDTHS[view - 1]))
    return commands
