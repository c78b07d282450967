"""Players that decide by a policy file, and making a team from a name."""

import os
import weakref
from pathlib import Path
from typing import TypeAlias

import numpy as np

from onnx_policy import Policy
from robocup_bridge import experts
from robocup_bridge.actions import ACTION, Actions, as_action, as_commands
from robocup_bridge.client.listener import Listener, Scoreboard
from robocup_bridge.errors import MatchError
from robocup_bridge.memory.recollection import RECOLLECTION, recollect
from robocup_bridge.observation import BODY, observe, recall
from robocup_bridge.percept import SENSES, Senses, Side
from robocup_bridge.policy import SoccerPolicy
from robocup_bridge.protocol import Message
from robocup_bridge.protocol.commands import Batch, ChangeView, Command, Move, Turn
from robocup_bridge.protocol.replies import Joined, Rejoined
from robocup_bridge.protocol.see import See
from robocup_bridge.repertoire import BODY_SLOT, forbidden
from robocup_bridge.team import Routines, Rows, Team

AnyPolicy: TypeAlias = SoccerPolicy | Policy | str | os.PathLike[str]

_USUAL_SIZE = 5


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


def usual_size(*teams: SoccerPolicy | str) -> int:
    """As many players as a league team's clone learned from, or else five."""
    learned = (len(who.habits.numbers) for who in teams if isinstance(who, SoccerPolicy))
    return max(learned, default=0) or _USUAL_SIZE


class LearnedTeam(Team):
    """Players who share a policy, each with a memory of its own. They decide in batches."""

    def __init__(self, policy: AnyPolicy, size: int) -> None:
        super().__init__(size)
        self.policy = policy if isinstance(policy, SoccerPolicy) else SoccerPolicy(policy)
        self.habits = self.policy.habits
        self.waits_after_turns = not (BODY in self.policy.inputs or self.policy.recollects)
        self.changes_view = ChangeView.head in self.policy.repertoire
        self.regroups = all(form.name != Move.head for form in self.policy.repertoire[BODY_SLOT])
        self._recollections = np.zeros(size, RECOLLECTION)
        self._unsent: dict[int, list[Command]] = {}
        self._players = [object() for _ in range(size)]
        weakref.finalize(self, self.policy.forget, self._players)

    def decide(self, senses: Senses, routines: Routines, rows: Rows) -> Actions:
        if self.policy.recollects:
            recollect(self._recollections, senses, routines["previous"], rows)
            numbers = senses["number"][rows].tolist()
            self._recollections["number"][rows] = list(map(self.habits.part_for, numbers))
        chosen, size = {}, self.policy.batch_size
        for start in range(0, len(rows), size):
            batch = rows[start : start + size].tolist()
            observation = observe(senses, batch, self.policy.inputs)
            observation |= recall(self._recollections[batch]) if self.policy.recollects else {}
            considered = self.policy.consider(observation, [self._players[row] for row in batch])
            for row, slots in zip(batch, considered, strict=True):
                mind = self._recollections[row] if self.policy.recollects else None
                barred = forbidden(senses[row]["goalie"], mind)
                chosen[row] = [best for slot in slots.values() if (best := slot.best(barred))]
        self._unsent = chosen
        return np.array([as_action(*commands) for commands in chosen.values()], ACTION)

    def commands(self, actions: Actions) -> list[list[Command]]:
        """The policy's own commands, which can say more than an action holds."""
        unsent, self._unsent = self._unsent, {}
        return [unsent.get(row) or as_commands(action) for row, action in enumerate(actions)]


class LearnedPlayer:
    """One player, for a client of your own. It knows no socket.

    For a policy that senses its body, such as `striker` or a league team's clone, also pass the
    server's other messages to `perceive`, and call `decide` once a cycle, with no `see` when there
    is no new one.
    """

    def __init__(
        self, policy: AnyPolicy, side: Side, team: str, number: int = 1, goalie: bool = False
    ) -> None:
        self._team = LearnedTeam(policy, 1)
        self.policy = self._team.policy
        self._senses = np.zeros(1, SENSES)
        self._listener = Listener(self._senses, Scoreboard(), side, team, number, goalie)

    def perceive(self, message: Message) -> None:
        if isinstance(message, Joined | Rejoined):
            self._listener.board = Scoreboard(message.play_mode)
        self._listener.perceive(message)

    def decide(self, see: See | None = None) -> Command:
        """What to send after this `see`, or after the latest one: a command, or a `Batch`."""
        if see is not None:
            self._listener.take_view(see)
        self._listener.note_mode()
        routines = self._team.routines
        routines["previous"] = self._team.decide(self._senses, routines, np.zeros(1, np.int64))
        (commands,) = self._team.commands(routines["previous"])
        return Batch.of(commands or [Turn(0)])  # That turn is how to say "nothing".
