"""Fielding a team of learned players on a server, from one process."""

import contextlib
import os
import selectors
from collections.abc import Callable
from typing import NamedTuple

from onnx_policy import Policy
from robocup_bridge.connection import Address, Connection
from robocup_bridge.errors import ServerError
from robocup_bridge.percept import Side
from robocup_bridge.player import LearnedPlayer
from robocup_bridge.policy import SoccerPolicy
from robocup_bridge.protocol.commands import AskScore
from robocup_bridge.protocol.see import See
from robocup_bridge.routine import KICK_OFF_PLACES, Routine

MAX_PLAYERS = len(KICK_OFF_PLACES)


class MatchState(NamedTuple):
    """A match as our team knows it."""

    side: Side
    time: int  # The match clock, in cycles.
    play_mode: str
    goals: tuple[int, int]  # Left, right.
    decisions: int
    errors: tuple[str, ...]  # The reason in each error reply from the server.


def play(
    policy: SoccerPolicy | Policy | str | os.PathLike[str],
    server: str = "127.0.0.1:6000",
    team: str = "playsense",
    players: int = 5,
    *,
    patience_s: float = 3.0,
    on_step: Callable[[MatchState], None] | None = None,
) -> MatchState:
    """Play until the final whistle, in real time or synchronous mode as the server is set.

    However it ends, each player says `bye`.

    Args:
        policy: What every player decides by.
        server: HOST or HOST:PORT.
        team: The team's name. The first team to join a server plays on the left.
        players: How many to field, 1 to 11.
        patience_s: How long the server may be silent before it is given up.
        on_step: Called whenever the clock or the play mode changes.

    Raises:
        ServerError: The server is absent, refuses a player, or goes away in mid-match.
    """
    if not 1 <= players <= MAX_PLAYERS:
        raise ValueError(f"A team has 1 to {MAX_PLAYERS} players, not {players}.")
    address = Address.parse(server)
    stand_in = LearnedPlayer(policy, "l", team)
    policy = stand_in.policy  # Opened once, for the whole team.
    # The kernels load on first use, which would hold up a server that is already waiting.
    stand_in.decide(See.from_bytes(b"(see 0)"))

    with contextlib.ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        squad: dict[Connection, Routine] = {}
        for _ in range(players):
            connection = Connection(address, policy.habits.greeting(team), patience_s)
            stack.callback(connection.close)
            selector.register(connection, selectors.EVENT_READ, connection)
            player = LearnedPlayer(policy, connection.joined.side, team)
            squad[connection] = Routine(connection.joined, policy.habits, player.decide)
            for request in (*policy.habits.requests(), AskScore()):
                connection.send(request)

        reported = None
        while not any(routine.finished for routine in squad.values()):
            try:
                _serve_arrivals(selector, squad, patience_s)
            except (ConnectionError, TimeoutError):
                if not any(routine.finished for routine in squad.values()):
                    raise _lost(address, _state(squad)) from None
            state = _state(squad)
            if on_step and (state.time, state.play_mode) != reported:
                reported = state.time, state.play_mode
                on_step(state)
        return _state(squad)


def _serve_arrivals(
    selector: selectors.BaseSelector, squad: dict[Connection, Routine], patience_s: float
) -> None:
    if not (ready := selector.select(patience_s)):
        raise TimeoutError
    for key, _ in ready:
        connection, routine = key.data, squad[key.data]
        for message in connection.receive():
            routine.perceive(message)
        for command in routine.act():
            connection.send(command)


def _state(squad: dict[Connection, Routine]) -> MatchState:
    routines = squad.values()
    freshest = max(routines, key=lambda routine: (routine.finished, routine.time))
    return MatchState(
        side=freshest.side,
        time=freshest.time,
        play_mode=freshest.play_mode,
        goals=(freshest.goals["l"], freshest.goals["r"]),
        decisions=sum(routine.decisions for routine in routines),
        errors=tuple(reason for routine in routines for reason in routine.errors),
    )


def _lost(address: Address, state: MatchState) -> ServerError:
    left, right = state.goals
    return ServerError(
        f"The server at {address} went away at cycle {state.time}, with the score {left}-{right}.\n"
        "Its own output may say why."
    )
