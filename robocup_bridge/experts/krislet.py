"""Krislet's rule: run at the ball, and kick it at the goal."""

import numpy as np

from playsense_jit import kernel
from robocup_bridge.actions import ACTION, Actions, Verb, order
from robocup_bridge.game.pitch import HALF_LENGTH, HALF_WIDTH
from robocup_bridge.habits import Habits
from robocup_bridge.percept import LANDMARKS, Kind, Senses
from robocup_bridge.team import Routines, Rows, Team

_TARGETS = LANDMARKS.index("g r"), LANDMARKS.index("g l")  # By side.
_NEAR = 1.0
_SEARCH = 40.0


class Krislet(Team):
    """It takes a random place once, and has no memory."""

    habits = Habits(protocol=9, cycles_per_decision=2)
    regroups = False

    def __init__(self, size: int, seed: int = 0) -> None:
        super().__init__(size)
        corners = (-HALF_LENGTH, -HALF_WIDTH), (0, HALF_WIDTH)
        x, y = np.random.default_rng(seed).uniform(*corners, (size, 2)).T
        self.routines["place"] = x + 1j * y

    def decide(self, senses: Senses, routines: Routines, rows: Rows) -> Actions:
        actions = np.zeros(len(rows), ACTION)
        _decide(senses, routines, rows, actions)
        return actions


@kernel()
def _decide(senses: Senses, routines: Routines, rows: Rows, actions: Actions) -> None:
    for index, row in enumerate(rows):
        player, action = senses[row], actions[index]
        distance = direction = goal = np.nan
        for seen in player.objects[: player.seen]:
            if seen.kind == Kind.BALL.value:
                distance, direction = seen.distance, seen.direction
            elif seen.landmark == _TARGETS[player.side]:
                goal = seen.direction

        if distance > _NEAR and direction != 0.0:
            order(action, Verb.TURN.value, direction, 0.0)
        elif distance > _NEAR:
            order(action, Verb.DASH.value, 10.0 * distance, 0.0)
        elif distance <= _NEAR and not np.isnan(goal):
            order(action, Verb.KICK.value, 100.0, goal)
        else:
            order(action, Verb.TURN.value, _SEARCH, 0.0)
            routines[row].due_cycle += 1  # It sleeps until it has a new view.
