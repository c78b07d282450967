"""A policy's inputs, made from the senses. They are the same in training and in play."""

from collections.abc import Container, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from onnx_policy import TensorSpec
from robocup_bridge.game.play_modes import Mode, is_restart, is_stoppage
from robocup_bridge.game.vectors import polar
from robocup_bridge.memory.recollection import Recollections
from robocup_bridge.percept import MAX_PLAYERS, Senses
from robocup_bridge.pictures.views import SIZE, VIEW_NAMES, render_senses
from robocup_bridge.simulator.rules import MAXNECKANG, STAMINA_MAX
from robocup_bridge.sketches import (
    POISE_FEATURES,
    SKETCH_NAMES,
    SKETCH_SIZE,
    describe_poise,
    sketch,
)

Observation: TypeAlias = dict[str, NDArray[Any]]

BODY = "body"
BODY_FEATURES = (
    *("stamina", "effort", "speed_ahead", "speed_right", "neck", "new_view", "view_age"),
    *("play_on", "our_restart", "their_restart", "kick_off", "stoppage"),
    *(f"number_{number}" for number in range(1, MAX_PLAYERS + 1)),
)
"""What a player senses of itself. Each is from -1 to 1."""

POISE = "poise"
RECOLLECTED = (*SKETCH_NAMES, POISE)
"""The inputs that are made from a recollection, and not from the latest view."""

INPUTS = {
    **dict.fromkeys(VIEW_NAMES, TensorSpec((SIZE, SIZE, 3), np.dtype(np.uint8))),
    BODY: TensorSpec((len(BODY_FEATURES),), np.dtype(np.float32)),
    **dict.fromkeys(SKETCH_NAMES, TensorSpec((SKETCH_SIZE, SKETCH_SIZE, 3), np.dtype(np.uint8))),
    POISE: TensorSpec((len(POISE_FEATURES),), np.dtype(np.float32)),
}

_TOP_SPEED = 0.6  # As it is felt, after a cycle's decay.
_OLDEST_VIEW = 4  # Cycles.
_FELT = [
    *("stamina", "effort", "speed", "speed_direction", "neck", "cycle", "view_cycle"),
    *("mode", "mode_side", "side", "number"),
]


def observe(senses: Senses, rows: Sequence[int], names: Container[str] = INPUTS) -> Observation:
    """A batch of the views and the body, if they are in `names`, with a row for each of `rows`."""
    observation: Observation = {}
    if any(name in names for name in VIEW_NAMES):
        observation.update(zip(VIEW_NAMES, render_senses(senses, rows), strict=True))
    if BODY in names:
        observation[BODY] = feel(senses, rows)
    return observation


def recall(recollections: Recollections) -> Observation:
    """A batch of the `RECOLLECTED` inputs."""
    arrays = *sketch(recollections), describe_poise(recollections)
    return dict(zip(RECOLLECTED, arrays, strict=True))


def is_recollected(names: Container[str]) -> bool:
    return any(name in names for name in RECOLLECTED)


def feel(senses: Senses, rows: Sequence[int]) -> NDArray[np.float32]:
    """The body input alone."""
    felt = senses[_FELT]
    return np.array([_body(*felt[row].item()) for row in rows], np.float32)


def _body(*felt: Any) -> list[float]:
    stamina, effort, speed, heading, neck, cycle, view_cycle, mode, mode_side, side, number = felt
    velocity = polar(min(speed / _TOP_SPEED, 1.0), heading)
    return [
        *(min(stamina / STAMINA_MAX, 1.0), effort, velocity.real, velocity.imag, neck / MAXNECKANG),
        *(view_cycle == cycle, min((cycle - view_cycle) / _OLDEST_VIEW, 1.0)),
        mode == Mode.PLAY_ON,
        is_restart(mode) and mode_side == side,
        is_restart(mode) and mode_side != side,
        mode == Mode.KICK_OFF,
        is_stoppage(mode),
        *(number == shirt for shirt in range(1, MAX_PLAYERS + 1)),
    ]
