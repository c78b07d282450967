"""Senses for game agents: the command line, learning, video and the shipped policies.

Importing this package registers its Gymnasium environments.
"""

import importlib
from typing import TYPE_CHECKING, Any

import hearing_plugin  # noqa: F401
import robocup_bridge  # noqa: F401
from playsense.extras import explain_missing
from playsense.policies import shipped

if TYPE_CHECKING:
    from playsense.agents.export import export_agent
    from playsense.dqn.senses import Cochlea

__all__ = ["Cochlea", "export_agent", "shipped"]

# These need torch, and playing does not.
_MODULES = {"Cochlea": "dqn.senses", "export_agent": "agents.export"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
    except ModuleNotFoundError as error:
        error.msg = explain_missing(error, name) or error.msg
        raise
