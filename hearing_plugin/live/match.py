"""`play`: from an agent and the terms of a match to its result."""

import contextlib
import os
from collections.abc import Callable
from typing import Any

import vizdoom

from hearing_plugin.hearing import Hearing
from hearing_plugin.live import rules
from hearing_plugin.live.agents import Agent, Person, PolicyAgent
from hearing_plugin.live.errors import MatchError
from hearing_plugin.live.launch import launched
from hearing_plugin.live.loop import Loop, Step, Tic
from hearing_plugin.live.observer import Observer
from hearing_plugin.live.pacing import Pacer
from hearing_plugin.live.score import Result
from hearing_plugin.live.settings import Match
from onnx_policy import Policy

_BEFORE_INIT = ("host", "join", "config", "wad", "map", "window", "game_args")
_WASD = "bind w +forward; bind s +back; bind a +moveleft; bind d +moveright"
_MODES = {  # By whether a person plays, and whether in lock-step.
    (False, False): vizdoom.Mode.ASYNC_PLAYER,
    (False, True): vizdoom.Mode.PLAYER,
    (True, False): vizdoom.Mode.ASYNC_SPECTATOR,
    (True, True): vizdoom.Mode.SPECTATOR,
}


def play(
    policy: str | os.PathLike[str] | Policy | Agent,
    game: vizdoom.DoomGame | None = None,
    *,
    hearing: Hearing | None = None,
    on_step: Callable[[Step], None] | None = None,
    on_tic: Callable[[Tic], None] | None = None,
    **terms: Any,
) -> Result:
    """Play one match, and return how it went, also if the other players were lost on the way.

    Args:
        policy: A policy file, or any `Agent`.
        game: A game of your own. If it is running, it must fit the agent, and it keeps its mode
            and is left running. If not, it is set up for the agent, started and closed.
        hearing: A `Hearing` on that game, to use in place of the one that the agent names.
        on_step: Told of each observation, once its buttons have been pressed.
        on_tic: Told of every tic.
        terms: The fields of `Match`: host, join, bots, minutes, lockstep and so on.

    Raises:
        MatchError, PolicyError: The match cannot start.
        MatchInterrupted: A `KeyboardInterrupt`, with the `result` so far.
    """
    match = Match(**terms)
    match.check()
    if isinstance(policy, str | os.PathLike):
        policy = Policy(policy, seed=match.seed)
    agent = PolicyAgent(policy) if isinstance(policy, Policy) else policy
    if hearing is not None and hearing.game is not game:
        raise MatchError("Give play() the game that `hearing` listens to, as well.")

    if game is None:
        game = rules.new_game(match, agent.setup.scenario)
    with contextlib.ExitStack() as stack:
        if game.is_running():
            _check_running(game, agent, match)
        else:
            stack.callback(game.set_game_args, game.get_game_args())  # It may be played again.
            match = rules.arrange(game, match)
            _seat(game, agent, match)
        observer = stack.enter_context(contextlib.closing(Observer(game, agent.setup, hearing)))
        pacer = stack.enter_context(contextlib.closing(Pacer(agent, game)))
        if not game.is_running():
            needs_keys = isinstance(agent, Person) and not game.get_doom_config_path()
            stack.enter_context(launched(game, match))
            if needs_keys:
                game.send_game_command(_WASD)
        observer.start()
        rules.add_bots(game, match.bots)
        return Loop(game, pacer, observer, match, on_step, on_tic).run()


def _seat(game: vizdoom.DoomGame, agent: Agent, match: Match) -> None:
    agent.setup.apply(game)
    is_person = isinstance(agent, Person)
    game.set_mode(_MODES[is_person, match.lockstep])
    if is_person:
        game.set_window_visible(True)


def _check_running(game: vizdoom.DoomGame, agent: Agent, match: Match) -> None:
    for name in _BEFORE_INIT:
        if getattr(match, name):
            raise MatchError(f"The game is running, so it is too late for {name}=. Leave it out.")
    if match.bots and not game.is_multiplayer_game():
        raise MatchError('Bots need a multiplayer game. Add "-host 1 -deathmatch" before init().')
    agent.setup.check(game)
