"""Heterogeneous players: each type gains in one ability what it gives up in another."""

import numpy as np
from numpy.typing import NDArray

from robocup_bridge.simulator.rules import MAXPOWER, PLAYER_SPEED_MAX, PLAYER_SPEED_MAX_MIN

PLAYER_TYPES = 18

# Each trait's default, the draw that varies it, and by how much for each unit of that draw.
_TRAITS = {
    "player_decay": (0.4, 0, 1.0),
    "inertia_moment": (5.0, 0, 25.0),
    "dash_power_rate": (0.006, 1, 1.0),
    "stamina_inc_max": (45.0, 1, -6000.0),
    "kickable_margin": (0.7, 2, 1.0),
    "kick_rand": (0.1, 2, 1.0),
    "extra_stamina": (50.0, 3, 1.0),
    "effort_max": (1.0, 3, -0.004),
    "effort_min": (0.6, 3, -0.004),
    "catchable_area_l_stretch": (1.0, 4, 1.0),
}
_LOWEST_DRAWS, _HIGHEST_DRAWS = (-0.1, -0.0012, -0.1, 0.0, 0.0), (0.1, 0.0008, 0.1, 50.0, 0.3)
_CANDIDATES = 10 * PLAYER_TYPES  # About three in five are fit.

PLAYER_TYPE = np.dtype([(name, np.float64) for name in _TRAITS], align=True)


def draw_player_types(random: np.random.Generator) -> NDArray[np.void]:
    """The default type, then types whose top speed is within the league's bounds."""
    draws = random.uniform(_LOWEST_DRAWS, _HIGHEST_DRAWS, (_CANDIDATES, len(_LOWEST_DRAWS)))
    draws[0] = 0.0
    types = np.zeros(_CANDIDATES, PLAYER_TYPE)
    for name, (default, draw, factor) in _TRAITS.items():
        types[name] = default + factor * draws[:, draw]
    push = MAXPOWER * types["dash_power_rate"] * types["effort_max"]
    top_speed = push / (1 - types["player_decay"])
    fit: NDArray[np.void] = types[
        (top_speed > PLAYER_SPEED_MAX_MIN) & (top_speed < PLAYER_SPEED_MAX)
    ]
    return fit[:PLAYER_TYPES]
