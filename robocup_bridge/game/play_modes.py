"""The referee's calls, as numbers for arrays and as the protocol's words."""

import re
from enum import IntEnum

from numba.extending import register_jitable

from robocup_bridge.percept import NEITHER, SIDES


class Mode(IntEnum):
    PLAY_ON = 0
    # The side that these name restarts play.
    KICK_OFF = 1
    KICK_IN = 2
    FREE_KICK = 3
    CORNER_KICK = 4
    GOAL_KICK = 5
    # In these, the clock stands still and nobody can kick.
    BEFORE_KICK_OFF = 6
    GOAL = 7
    FREE_KICK_FAULT = 8
    CATCH_FAULT = 9
    TIME_OVER = 10
    # These are only announced. Another call follows at once.
    DROP_BALL = 11
    HALF_TIME = 12
    TIME_UP = 13
    GOALIE_CATCH_BALL = 14


_FOULS = ("offside", "foul_charge", "foul_push", "back_pass", "illegal_defense")
_MODES = {
    **{mode.name.lower(): mode for mode in Mode if mode <= Mode.TIME_OVER},
    # The simulator never calls these. On a real server, a player takes them for what they act like.
    **dict.fromkeys(_FOULS, Mode.FREE_KICK_FAULT),
    "indirect_free_kick": Mode.FREE_KICK,
}
_CALL = re.compile(r"(?P<name>.*?)(?:_(?P<side>[lr])(?:_(?P<goals>[0-9]{1,9}))?)?", re.DOTALL)


@register_jitable
def is_restart(mode: int) -> bool:
    return Mode.KICK_OFF.value <= mode <= Mode.GOAL_KICK.value


@register_jitable
def is_stoppage(mode: int) -> bool:
    return mode >= Mode.BEFORE_KICK_OFF.value


@register_jitable
def allows_moves(mode: int) -> bool:
    return mode in (Mode.BEFORE_KICK_OFF.value, Mode.GOAL.value)


def spell_call(mode: int, side: int) -> str:
    """
    >>> spell_call(Mode.KICK_IN, 1), spell_call(Mode.PLAY_ON, NEITHER)
    ('kick_in_r', 'play_on')
    """
    return Mode(mode).name.lower() + ("" if side == NEITHER else f"_{SIDES[side]}")


def read_call(text: str) -> tuple[Mode | None, int, int | None]:
    """The mode that a call begins, if any, the side that it names, and that side's goals if told.

    >>> read_call("goal_r_2"), read_call("yellow_card_l_7")[0]
    ((<Mode.GOAL: 7>, 1, 2), None)
    """
    call = _CALL.fullmatch(text)
    assert call is not None, "the pattern matches any text"
    mode = _MODES.get(call["name"])
    side = SIDES.index(call["side"]) if call["side"] else NEITHER
    return mode, side, int(call["goals"]) if mode is Mode.GOAL and call["goals"] else None
