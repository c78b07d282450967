"""The messages that tell a new player the settings in force."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from robocup_bridge.habits import CYCLE_MS
from robocup_bridge.protocol import Message, sexpr
from robocup_bridge.protocol.replies import (
    Parameters,
    PlayerParameters,
    PlayerType,
    ServerParameters,
)
from robocup_bridge.server import league_defaults

_LEFT_OUT = ("use_offside", "back_passes", "nr_extra_halfs", "penalty_shoot_outs", "subs_max")
_NOISE = ("ball_rand", "player_rand", "kick_rand")


def parameters(match: np.void, synchronous: bool, version: float) -> list[Message]:
    """Every setting that rcssserver tells is told, since some clients need them all."""
    chosen = {
        "half_time": match["half_cycles"] * CYCLE_MS / 1000,
        "kick_off_wait": int(match["kick_off_wait"]),
        "auto_mode": 1,
        "synch_mode": int(synchronous),
        "allow_mult_default_type": int(not match["heterogeneous"]),
        **dict.fromkeys(_LEFT_OUT if match["noise"] else (*_LEFT_OUT, *_NOISE), 0),
    }

    def told(defaults: Mapping[int, str], ours: Mapping[str, Any]) -> dict[str, Any]:
        values = _read("".join(text for since, text in defaults.items() if version >= since))
        return {name: ours.get(name, value) for name, value in values.items()}

    names = match["types"].dtype.names
    types = [
        {"id": index} | {name: float(f"{x:g}") for name, x in zip(names, traits, strict=True)}
        for index, traits in enumerate(match["types"].tolist())
    ]
    return [
        ServerParameters(told(league_defaults.SERVER, chosen)),
        PlayerParameters(told(league_defaults.PLAYER, chosen)),
        *(PlayerType(told(league_defaults.PLAYER_TYPE, traits)) for traits in types),
    ]


@cache
def _read(settings: str) -> Mapping[str, float | str]:
    return Parameters.read(sexpr.read(settings)).values
