"""The messages that tell a new player the settings in force."""

from typing import Any

import numpy as np

from robocup_bridge.habits import CYCLE_MS
from robocup_bridge.pitch import GOAL_Y
from robocup_bridge.protocol import Message
from robocup_bridge.protocol.replies import PlayerParameters, PlayerType, ServerParameters
from robocup_bridge.simulator import rules


def _is_setting(name: str, value: object) -> bool:
    return name.isupper() and isinstance(value, int | float) and name != "MOST_CYCLES"


_LEAGUE = {
    **{name.lower(): value for name, value in vars(rules).items() if _is_setting(name, value)},
    "goal_width": 2 * GOAL_Y,
    "simulator_step": CYCLE_MS,
    "nr_normal_halfs": 2,
    "auto_mode": 1,
    "free_kick_faults": 1,
    # What the simulator leaves out.
    **dict.fromkeys(("use_offside", "back_passes", "nr_extra_halfs", "penalty_shoot_outs"), 0),
}
_NOISE = ("ball_rand", "player_rand", "kick_rand")
_OF_EVERY_TYPE = ("player_speed_max", "player_size", "kick_power_rate")


def parameters(match: np.void, synchronous: bool) -> list[Message]:
    """Only the settings that the simulator has are told. A client keeps its defaults for others."""
    silenced = {} if match["noise"] else dict.fromkeys(_NOISE, 0)
    types: list[dict[str, Any]] = [
        dict(zip(traits.dtype.names, traits.item(), strict=True)) for traits in match["types"]
    ]
    default = {name: types[0][name] for name in types[0].keys() - {"effort_max"}}
    del default["catchable_area_l_stretch"]
    chosen = {"half_time": match["half_cycles"] * CYCLE_MS / 1000, "synch_mode": int(synchronous)}
    common = {name: _LEAGUE[name] for name in _OF_EVERY_TYPE}
    return [
        ServerParameters(dict(sorted((_LEAGUE | default | chosen | silenced).items()))),
        PlayerParameters({"player_types": len(types), "pt_max": 1, "subs_max": 0}),
        *(
            PlayerType({"id": index, **common, **{k: float(f"{v:g}") for k, v in traits.items()}})
            for index, traits in enumerate(types)
        ),
    ]
