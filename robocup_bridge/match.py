"""Playing whole matches in the simulator, with no server."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robocup_bridge.player import AnyPolicy, make_team
from robocup_bridge.simulator import Rules, Simulator
from robocup_bridge.simulator.rules import USUAL_RULES
from robocup_bridge.team import Team

TEAM_NAMES = ("Left", "Right")


class Results(NamedTuple):
    goals: NDArray[np.int32]  # (matches, 2): left, right.
    cycles: int  # In all the matches, with those in which the clock stood still.


def play_matches(
    left: AnyPolicy | Team,
    right: AnyPolicy | Team,
    players: int = 5,
    matches: int = 1,
    seed: int = 0,
    rules: Rules = USUAL_RULES,
    *,
    on_step: Callable[[Simulator], None] | None = None,
) -> Results:
    """Play `matches` at once, each to the final whistle.

    Args:
        left, right: A policy, "expert:krislet", "expert:striker", or a `Team` of `matches` times
            `players`, whose rows run through the first match's players first.
        on_step: Called in each cycle once the players have chosen their actions.

    >>> results = play_matches("expert:striker", "expert:krislet", rules=Rules(half_cycles=300))
    >>> bool(results.goals[0, 0] > results.goals[0, 1])
    True
    """
    simulator = Simulator(matches, players, seed, rules)
    sides = []
    for side, who in enumerate((left, right)):
        team = who if isinstance(who, Team) else make_team(who, matches * players, 2 * seed + side)
        simulator.join_team(side, TEAM_NAMES[side], team.habits)
        sides.append(
            (team, simulator.senses[side].reshape(-1), simulator.actions[side].reshape(-1))
        )

    cycles = 0
    while playing := simulator.playing:
        simulator.step()
        cycles += playing
        for team, senses, actions in sides:
            team.act(senses, actions)
        if on_step:
            on_step(simulator)
    return Results(simulator.matches["goals"].copy(), cycles)
