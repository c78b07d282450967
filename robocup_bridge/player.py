"""Players that decide by a policy file, and making a team from a name."""

import os
import weakref
from pathlib import Path
from typing import TypeAlias

import numpy as np

from onnx_policy import Policy
from robocup_bridge import experts
from robocup_bridge.actions import ACTION, Actions, as_action
from robocup_bridge.errors import MatchError
from robocup_bridge.listener import Listener, Scoreboard
from robocup_bridge.observation import BODY, observe
from robocup_bridge.percept import SENSES, Senses, Side
from robocup_bridge.policy import SoccerPolicy
from robocup_bridge.protocol import Message
from robocup_bridge.protocol.commands import BodyCommand
from robocup_bridge.protocol.see import See
from robocup_bridge.team import Routines, Rows, Team

AnyPolicy: TypeAlias = SoccerPolicy | Policy | str | os.PathLike[str]


def opened(who: AnyPolicy) -> SoccerPolicy | str:
    """A policy, opened once for any number of teams, or the name of an expert."""
    if isinstance(who, str) and who.startswith(experts.PREFIX):
        experts.expert(who, 0)
        return who
    if isinstance(who, str) and who in experts.EXPERTS and not Path(who).is_file():
        raise MatchError(
            f"There is no policy file at {who}. For the script, give {experts.PREFIX}{who}. "
            f'For the policy that learned from it, give playsense.shipped("{who}").'
        )
    return who if isinstance(who, SoccerPolicy) else SoccerPolicy(who)


def make_team(who: AnyPolicy, size: int, seed: int = 0) -> Team:
    """A team of `size` that plays as "expert:krislet", "expert:striker" or a policy does."""
    who = opened(who)
    return experts.expert(who, size, seed) if isinstance(who, str) else LearnedTeam(who, size)


class LearnedTeam(Team):
    """Players who share a policy, each with a memory of its own. They decide in batches."""

    def __init__(self, policy: AnyPolicy, size: int) -> None:
        super().__init__(size)
        self.policy = policy if isinstance(policy, SoccerPolicy) else SoccerPolicy(policy)
        self.habits = self.policy.habits
        self.waits_after_turns = BODY not in self.policy.inputs
        self._players = [object() for _ in range(size)]
        weakref.finalize(self, self.policy.forget, self._players)

    def decide(self, senses: Senses, routines: Routines, rows: Rows) -> Actions:
        return np.array(list(map(as_action, self.commands(senses, rows.tolist()))), ACTION)

    def commands(self, senses: Senses, rows: list[int]) -> list[BodyCommand]:
        commands, size = [], self.policy.batch_size
        for start in range(0, len(rows), size):
            batch = rows[start : start + size]
            observation = observe(senses, batch, self.policy.inputs)
            players = [self._players[row] for row in batch]
            commands += [best for best, *_ in self.policy.consider(observation, players)]
        return commands


class LearnedPlayer:
    """One player, for a client of your own. It knows no socket.

    For a policy that senses its body, such as `striker`, also pass the server's other messages to
    `perceive`, and call `decide` once a cycle, with no `see` when there is no new one.
    """

    def __init__(self, policy: AnyPolicy, side: Side, team: str, number: int = 1) -> None:
        self._team = LearnedTeam(policy, 1)
        self.policy = self._team.policy
        self._senses = np.zeros(1, SENSES)
        self._listener = Listener(self._senses, Scoreboard(), side, team, number)

    def perceive(self, message: Message) -> None:
        self._listener.perceive(message)

    def decide(self, see: See | None = None) -> BodyCommand:
        """The command to send after this `see`, or after the latest one."""
        if see is not None:
            self._listener.take_view(see)
        self._listener.note_mode()
        return self._team.commands(self._senses, [0])[0]
