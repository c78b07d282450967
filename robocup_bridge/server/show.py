"""`show`: a cycle's true state as text, in game logs and for monitors."""

from typing import Any

import numpy as np

from robocup_bridge.percept import MAX_PLAYERS, SIDES
from robocup_bridge.protocol.sexpr import word
from robocup_bridge.simulator.state import COUNTED
from robocup_bridge.simulator.vision import VIEW_ANGLES

# The bits of a player's state.
STANDING, KICKING, GOALIE, TACKLING, TACKLING_IN_VAIN = 0x1, 0x2, 0x8, 0x1000, 0x2000
COLLIDED = {"ball": 0x400, "player": 0x800, "post": 0x10000}

COUNTS = (
    *("kick", "dash", "turn", "catch", "move", "turn_neck", "change_view", "say", "tackle"),
    *("pointto", "attentionto", "change_focus"),
)
"""The commands that a `show` counts, in its order."""

_COUNTS = [f"{{{COUNTED.index(name)}}}" if name in COUNTED else "0" for name in COUNTS]
_SHOWN = [
    *("side", "number", "type_id", "present", "kicking", "tackling", "goalie", "position"),
    *("velocity", "body", "neck", "low_quality", "synch_see", "view_width"),
    *("stamina", "effort", "recovery", "capacity"),
]


def spell_score(match: np.void) -> str:
    """The teams' names, then their goals."""
    names = [word(name.decode() or "null") for name in match["players"]["team"][::MAX_PLAYERS]]
    return "{} {} {} {}".format(*names, *match["goals"])


def spell_positions(match: np.void, log_version: int = 6) -> str:
    """The ball and the players."""
    ball, players = match["ball"], match["players"]
    rows = zip(players[_SHOWN].tolist(), players["counts"].tolist(), strict=True)
    shown = (_player(*row, log_version) for row in rows)
    return f"((b) {_motion(ball['position'], ball['velocity'])}) {' '.join(shown)}"


def _player(shown: tuple[Any, ...], counts: list[int], version: int) -> str:
    side, number, type_id, present, kicking, tackling, goalie, position, velocity, *rest = shown
    body, neck, low_quality, synch_see, width, stamina, effort, recovery, capacity = rest
    state = present * (STANDING | kicking * KICKING | bool(tackling) * TACKLING | goalie * GOALIE)
    view = f"(v {'hl'[low_quality]} {VIEW_ANGLES[synch_see][width]:g})"
    focus, counted = (" (fp 0 0)", _COUNTS) if version >= 6 else ("", _COUNTS[:-1])
    reserve = f" {capacity:g}" if version >= 5 else ""
    return (
        f"(({SIDES[side]} {number}) {type_id} {state:#x} {_motion(position, velocity)} "
        f"{body:.3f} {neck:.3f} {view}{focus} (s {stamina:g} {effort:g} {recovery:g}{reserve}) "
        f"(c {' '.join(counted).format(*counts)}))"
    )


def _motion(position: complex, velocity: complex) -> str:
    return f"{position.real:.4f} {position.imag:.4f} {velocity.real:.4f} {velocity.imag:.4f}"
