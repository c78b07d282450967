"""RoboCup 2D for agents that see pictures: the protocol, the two views, and a team that plays."""

from robocup_bridge.errors import ProtocolError, RecordingError, ServerError
from robocup_bridge.match import MatchState, play
from robocup_bridge.player import LearnedPlayer
from robocup_bridge.policy import SoccerPolicy
from robocup_bridge.protocol import Message, encode, parse
from robocup_bridge.protocol.commands import Dash, Kick, Turn
from robocup_bridge.protocol.replies import Unknown
from robocup_bridge.protocol.see import See
from robocup_bridge.views import render_views

__all__ = [
    "Dash",
    "Kick",
    "LearnedPlayer",
    "MatchState",
    "Message",
    "ProtocolError",
    "RecordingError",
    "See",
    "ServerError",
    "SoccerPolicy",
    "Turn",
    "Unknown",
    "encode",
    "parse",
    "play",
    "render_views",
]
