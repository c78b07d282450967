"""A player that decides by a policy file."""

import os

from onnx_policy import Policy
from robocup_bridge.percept import Side
from robocup_bridge.policy import SoccerPolicy
from robocup_bridge.protocol.commands import BodyCommand
from robocup_bridge.protocol.see import See
from robocup_bridge.views import render_views


class LearnedPlayer:
    """Draws what it sees, and asks a policy what to do. It knows no socket and no clock."""

    def __init__(
        self, policy: SoccerPolicy | Policy | str | os.PathLike[str], side: Side, team: str
    ) -> None:
        self.policy = policy if isinstance(policy, SoccerPolicy) else SoccerPolicy(policy)
        self.side = side
        self.team = team

    def decide(self, see: See) -> BodyCommand:
        """The command to send after this `see`."""
        return self.policy.consider(*render_views(see, self.side, self.team))[0]
