"""Asking an agent for decisions, without ever letting a slow one hold the game up."""

import time
from array import array
from concurrent.futures import Future, ThreadPoolExecutor, wait

import vizdoom

from hearing_plugin.live.agents import Agent, Buttons, PolicyAgent
from hearing_plugin.wrapper import Observation

BUDGET_TICS = 0.75  # The rest of the tic is for the buttons to reach the engine.
_REAL_TIME = vizdoom.Mode.ASYNC_PLAYER, vizdoom.Mode.ASYNC_SPECTATOR


class Pacer:
    """Times an agent's decisions, and goes on without those that are late.

    Attributes:
        is_real_time: Whether the game runs on while the agent thinks.
        latencies_s: For each decision made, from the end of its tic until its buttons were ready.
        asked: How many decisions were due.
        late: How many of those missed the budget.
    """

    def __init__(self, agent: Agent, game: vizdoom.DoomGame) -> None:
        self.latencies_s = array("f")
        self.asked = self.late = 0
        self.agent, self.is_real_time = agent, game.get_mode() in _REAL_TIME
        self._budget_s = BUDGET_TICS / game.get_ticrate()
        self._thinker = ThreadPoolExecutor(1, "agent")
        self._pending: Future[Buttons] | None = None
        self._deadline: float | None = None
        self._buttons: Buttons
        self._is_resting: bool
        self.rest()
        if self.is_real_time and isinstance(agent, PolicyAgent):
            self._thinker.submit(agent.warm_up).result()  # CUDA sets each thread up anew.

    @property
    def buttons(self) -> Buttons:
        """The latest decision that has arrived."""
        self._collect()
        return self._buttons

    def ask(self, observation: Observation, since: float) -> None:
        """Ask for a decision, and wait while its budget lasts. That began at `since`."""
        self.asked += 1
        if not self.is_real_time:
            self._buttons = self._decide(observation, since, self._is_resting)
            self._is_resting = False
            return
        self._collect()
        if self._pending is not None:  # It is still thinking about an earlier observation.
            self.late += 1
            return
        self._pending = self._thinker.submit(self._decide, observation, since, self._is_resting)
        self._is_resting = False
        self._deadline = since + self._budget_s
        wait([self._pending], self._deadline - time.perf_counter())

    def press(self) -> Buttons:
        """Return the buttons as they go to the engine, which is when a decision may prove late."""
        buttons, deadline, self._deadline = self.buttons, self._deadline, None
        if deadline is not None:
            self.late += self._pending is not None or time.perf_counter() > deadline
        return buttons

    def miss(self, decisions: int) -> None:
        """Count decisions that fell due while the game ran on without us."""
        self.asked += decisions
        self.late += decisions

    def rest(self) -> None:
        """Let go of every button. The agent is reset before its next decision."""
        self._buttons = [0.0] * len(self.agent.setup.buttons)
        self._is_resting = True

    def close(self) -> None:
        """End the thread, once any decision under way is made."""
        self._thinker.shutdown(wait=False)

    def _collect(self) -> None:
        if self._pending is not None and self._pending.done():
            decided, self._pending = self._pending.result(), None
            if not self._is_resting:  # Or it was meant for a life that has ended.
                self._buttons = decided

    def _decide(self, observation: Observation, since: float, afresh: bool) -> Buttons:
        if afresh:
            self.agent.reset()
        buttons = self.agent.decide(observation)
        self.latencies_s.append(time.perf_counter() - since)
        return buttons
