"""Senses for game agents: the command line, learning, video and the shipped policies.

Importing this package registers its Gymnasium environments.
"""

from typing import TYPE_CHECKING, Any

import hearing_plugin  # noqa: F401
from playsense.policies import shipped

if TYPE_CHECKING:
    from playsense.agents.export import export_agent

__all__ = ["export_agent", "shipped"]


def __getattr__(name: str) -> Any:
    if name != "export_agent":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from playsense.agents.export import export_agent  # It needs torch, and playing does not.

    return export_agent
