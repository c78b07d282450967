"""What the teacher tells its student besides the buttons: the truth behind them.

Buttons alone say little about a picture. Told where the enemies and walls are in every column,
and where a sound comes from, the student's senses learn from far fewer steps.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from playsense.doom.student import SIGHT, Arrays, Student
from playsense.doom.surroundings import COLUMNS, Thing
from playsense.doom.teacher import DUEL, Advice
from playsense.imitation.heads import Amounts, Choice, Flags, Head
from playsense.imitation.lessons import Episode

FIGHT_WEIGHT = 4.0  # Frags are won in the few steps with an enemy in view.

_DIRECTIONS = 12
_CENTRES = np.arange(COLUMNS) + 0.5
_OTHER_SIDE = {"MOVE_LEFT": "MOVE_RIGHT", "MOVE_RIGHT": "MOVE_LEFT"}
_MIRRORED_BUTTONS = [DUEL.buttons.index(_OTHER_SIDE.get(name, name)) for name in DUEL.buttons]
_MIRRORED_SIGNS = np.where(DUEL.deltas, -1, 1).astype(np.float32)


def heads() -> dict[str, Head]:
    """Return the heads that learn the hints."""
    return {
        "things": Flags(2, prior=0.015, reads=SIGHT),
        "distances": Amounts([5.5, 6.0], [1.0, 0.25], weight=0.1, reads=SIGHT),
        "heard": Choice(_DIRECTIONS + 1, weight=0.3),
    }


def episodes(student: Student, seen: Arrays, advice: Sequence[Advice]) -> Iterator[Episode]:
    """Yield one life as it was, and then as it would have been in a mirror."""
    plights = [each.plight for each in advice]
    buttons = np.array([each.buttons for each in advice], np.float32)
    enemies = [plight.enemies() for plight in plights]
    supplies = [plight.supplies() for plight in plights]
    things = np.stack([[_marks(each) for each in kind] for kind in (enemies, supplies)], axis=-1)
    obstacles = [plight.around.obstacles for plight in plights]
    ranges = np.stack([obstacles, [_ranges(each) for each in enemies]], axis=-1, dtype=np.float32)
    heard = np.array([np.nan if plight.heard is None else plight.heard for plight in plights])
    weights = torch.tensor([FIGHT_WEIGHT if each else 1.0 for each in enemies])

    for side in (1, -1):
        direction = np.nan_to_num(side * heard % 360 // (360 / _DIRECTIONS), nan=_DIRECTIONS)
        episode = student.lesson(
            seen if side == 1 else _mirrored(seen),
            buttons if side == 1 else _mirrored_buttons(buttons),
            things=things[:, ::side],
            distances=np.log(ranges[:, ::side]),
            heard=direction.astype(np.int64),
        )
        yield episode._replace(weights=weights)


def _marks(things: list[Thing]) -> NDArray[np.float32]:
    """Share each thing between the two nearest columns, which tells its place within one."""
    marks = np.zeros(COLUMNS, np.float32)
    for thing in things:
        marks = np.maximum(marks, 1 - np.abs(_CENTRES - thing.column), dtype=np.float32)
    return marks


def _ranges(things: list[Thing]) -> NDArray[np.float64]:
    ranges = np.full(COLUMNS, np.nan)
    for thing in things:
        ranges[np.abs(_CENTRES - thing.column) < 1] = abs(thing.place)
    return ranges


def _mirrored(seen: Arrays) -> Arrays:
    mirrored = {**seen, "screen": seen["screen"][:, :, ::-1]}
    mirrored["last_action"] = _mirrored_buttons(seen["last_action"])
    if "audio" in seen:
        mirrored["audio"] = seen["audio"][:, :, ::-1]
    return mirrored


def _mirrored_buttons(buttons: NDArray[np.float32]) -> NDArray[np.float32]:
    return buttons[:, _MIRRORED_BUTTONS] * _MIRRORED_SIGNS
