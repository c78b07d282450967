"""Fielding a team on a server, from one process."""

import contextlib
import selectors
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from robocup_bridge.actions import ACTION
from robocup_bridge.address import Address
from robocup_bridge.client.connection import Connection
from robocup_bridge.client.squad import MatchState, Squad
from robocup_bridge.errors import MatchError, ServerError
from robocup_bridge.percept import MAX_PLAYERS, SENSES, require_team_size
from robocup_bridge.player import AnyPolicy, make_team, opened, usual_size
from robocup_bridge.protocol import encode, parse
from robocup_bridge.protocol.commands import AskScore, Done, Init
from robocup_bridge.protocol.replies import Joined

_STRAGGLERS_S = 0.035  # How long the rest of a cycle's messages are waited for.
_NUDGE_S = 0.25  # A synchronous server that is silent for so long may have missed a `done`.


def play(
    policy: AnyPolicy,
    server: str = "127.0.0.1:6000",
    team: str = "playsense",
    players: int | None = None,
    *,
    number: int | None = None,
    goalie: bool = False,
    seed: int = 0,
    patience_s: float = 3.0,
    on_step: Callable[[MatchState], None] | None = None,
) -> MatchState:
    """Play until the final whistle, in real time or synchronous mode as the server is set.

    However it ends, each player says `bye`.

    Args:
        policy: What every player decides by, or "expert:krislet" or "expert:striker".
        server: HOST or HOST:PORT.
        team: The team's name. The first team to join a server plays on the left.
        players: How many to field, 1 to 11. By default it is 1 with `number` or `goalie`, and
            otherwise 5, or all of a league team's clone.
        number: The number whose part the first player plays, and the others count on from. By
            default each plays that of its shirt. The server gives shirts in the order of joining.
        goalie: Whether the first player joins as the goalie. Number 1 does so unasked, if the
            policy learned from a team with a goalie.
        seed: Fixes the places that "expert:krislet" takes.
        patience_s: How long the server may be silent before it is given up.
        on_step: Called whenever the clock or the play mode changes.

    Raises:
        ServerError: The server is absent, refuses a player, or goes away in mid-match.
    """
    policy = opened(policy)
    if players is None:
        players = 1 if goalie or number is not None else usual_size(policy)
    require_team_size(players)
    if number is not None and not 1 <= number <= MAX_PLAYERS + 1 - players:
        raise MatchError(f"Numbers are 1 to {MAX_PLAYERS}: {players} cannot start at {number}.")
    address = Address.parse(server)
    encode(Init(team))  # A name that will not do is refused before the long wait.
    _rehearse(policy, players)
    deciders = make_team(policy, players, seed + (number or 1) - 1)
    has_goalie = deciders.habits.goalie > 0
    if has_goalie and goalie and players == 1:
        number = number or 1
    # A lone player with no number is one of several processes, and cannot tell which.
    goalie |= has_goalie and (number == 1 or (number is None and players > 1))

    with contextlib.ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        connections: list[Connection] = []
        for row in range(players):
            others_tell = row < players - 1 or any(each.joined for each in connections)
            greeting = deciders.habits.greeting(team, goalie and row == 0)
            connections.append(Connection(address, greeting, patience_s, others_tell))
            stack.callback(connections[row].close)
            for request in (*deciders.habits.requests(), AskScore()):
                connections[row].send(request)
            selector.register(connections[row], selectors.EVENT_READ, row)
        seats = _seats(connections)
        if number:
            seats = [replace(seat, number=part) for part, seat in enumerate(seats, number)]
        squad = Squad(deciders, team, seats, goalie)

        reported = None
        while not squad.finished:
            if not _await_news(selector, connections, squad, patience_s):
                raise _lost(address, squad.state)
            for row, command in squad.act():
                connections[row].send(command)
            if on_step and ((state := squad.state).time, state.play_mode) != reported:
                reported = state.time, state.play_mode
                on_step(state)
        return squad.state


def _rehearse(policy: AnyPolicy, players: int) -> None:
    """The kernels load on first use, which would hold up a server that is already waiting."""
    senses = np.zeros(players, SENSES)
    senses["number"] = senses["view_cycle"] = 1
    # A team's processes take turns, so that one compiles and the others find that cached.
    with open(__file__, "rb") as turn:  # noqa: PTH123
        if sys.platform != "win32":
            import fcntl

            with contextlib.suppress(OSError):  # Some file systems have no locks.
                fcntl.flock(turn, fcntl.LOCK_EX)
        make_team(policy, players).act(senses, np.zeros(players, ACTION))
        parse(b"(see 0)")


def _seats(connections: Sequence[Connection]) -> list[Joined]:
    """Numbers are given in order, so one answer that came tells those that were lost."""
    row, told = next((row, each.joined) for row, each in enumerate(connections) if each.joined)
    return [
        connection.joined or replace(told, number=told.number + other - row)
        for other, connection in enumerate(connections)
    ]


def _await_news(
    selector: selectors.BaseSelector,
    connections: Sequence[Connection],
    squad: Squad,
    patience_s: float,
) -> bool:
    """Perceive what comes next, and the rest of its cycle. False if the server has gone silent."""

    def perceive_arrivals(within_s: float) -> bool:
        heard = False
        for key, _ in selector.select(within_s):
            for message in connections[key.data].receive():
                squad.perceive(key.data, message, 1000 * time.monotonic())
                heard = True
        return heard

    give_up = time.monotonic() + patience_s
    # A server that is still loading has nothing to tell, but answers a question.
    pause_s, nudge = (_NUDGE_S, Done()) if squad.synchronous else (patience_s / 3, AskScore())
    nudge_at = time.monotonic() + pause_s
    while not perceive_arrivals(min(_NUDGE_S, pause_s)):
        if time.monotonic() > give_up:
            return False
        if time.monotonic() >= nudge_at and (squad.synchronous or not squad.state.time):
            nudge_at += pause_s
            for connection in connections:
                connection.send(nudge)
    deadline = time.monotonic() + _STRAGGLERS_S
    while squad.is_waiting and (left_s := deadline - time.monotonic()) > 0:
        perceive_arrivals(left_s)
    return True


def _lost(address: Address, state: MatchState) -> ServerError:
    left, right = state.goals
    return ServerError(
        f"The server at {address} went away at cycle {state.time}, with the score {left}-{right}.\n"
        "Its own output may say why."
    )
