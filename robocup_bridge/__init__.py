"""RoboCup 2D for agents that see pictures: the protocol, two views, a simulator and teams.

Importing this package registers its Gymnasium environment.
"""

import gymnasium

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

gymnasium.register(
    "playsense/Soccer-v0",
    entry_point="robocup_bridge.environment:SoccerEnv",
    max_episode_steps=1000,
)
