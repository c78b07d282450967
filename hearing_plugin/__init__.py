"""Hearing for ViZDoom: binaural sound that travels round walls, and tasks that need it.

Importing this package registers its Gymnasium environments.
"""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium

from hearing_plugin.errors import HearingError

if TYPE_CHECKING:
    from hearing_plugin.hearing import Hearing
    from hearing_plugin.live.match import play
    from hearing_plugin.sources.emitter import Emitter
    from hearing_plugin.wrapper import AddHearing

__all__ = ["AddHearing", "Emitter", "Hearing", "HearingError", "play"]

_TASKS = [
    ("maze", "playsense/Maze-v0", "maze:MazeEnv"),
    ("five-rooms", "playsense/FiveRooms-v0", "five_rooms:FiveRoomsEnv"),
]
TASKS = {name: gymnasium_id for name, gymnasium_id, _ in _TASKS}
"""The Gymnasium id of each task, by the name that `--task` takes."""

for _, _id, _class in _TASKS:
    gymnasium.register(_id, entry_point=f"{__name__}.tasks.{_class}")

# Numba and ViZDoom take half a second to import, so they wait until a name is used.
_MODULES = {
    "AddHearing": "wrapper",
    "Emitter": "sources.emitter",
    "Hearing": "hearing",
    "play": "live.match",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
