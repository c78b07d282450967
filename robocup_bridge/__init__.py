"""RoboCup 2D for agents that see pictures: the protocol, two views, a simulator and teams.

Importing this package registers its Gymnasium environment.
"""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium

if TYPE_CHECKING:
    from robocup_bridge.client.fielding import play
    from robocup_bridge.client.squad import MatchState
    from robocup_bridge.errors import MatchError, ProtocolError, RecordingError, ServerError
    from robocup_bridge.match import play_matches
    from robocup_bridge.pictures.views import render_views
    from robocup_bridge.player import LearnedPlayer
    from robocup_bridge.policy import SoccerPolicy
    from robocup_bridge.protocol import Message, encode, parse
    from robocup_bridge.protocol.commands import Dash, Kick, Turn
    from robocup_bridge.protocol.replies import Unknown
    from robocup_bridge.protocol.see import See
    from robocup_bridge.simulator import Rules, Simulator

__all__ = [
    "Dash",
    "Kick",
    "LearnedPlayer",
    "MatchError",
    "MatchState",
    "Message",
    "ProtocolError",
    "RecordingError",
    "Rules",
    "See",
    "ServerError",
    "Simulator",
    "SoccerPolicy",
    "Turn",
    "Unknown",
    "encode",
    "parse",
    "play",
    "play_matches",
    "render_views",
]

# Each is imported when first used: Numba and ONNX Runtime take most of half a second.
_HOMES = {
    "client.fielding": ("play",),
    "client.squad": ("MatchState",),
    "errors": ("MatchError", "ProtocolError", "RecordingError", "ServerError"),
    "match": ("play_matches",),
    "pictures.views": ("render_views",),
    "player": ("LearnedPlayer",),
    "policy": ("SoccerPolicy",),
    "protocol": ("Message", "encode", "parse"),
    "protocol.commands": ("Dash", "Kick", "Turn"),
    "protocol.replies": ("Unknown",),
    "protocol.see": ("See",),
    "simulator": ("Rules", "Simulator"),
}

gymnasium.register(
    "playsense/Soccer-v0",
    entry_point="robocup_bridge.environment:SoccerEnv",
    max_episode_steps=1000,
)


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(importlib.import_module(f"{__name__}.{module}"), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
