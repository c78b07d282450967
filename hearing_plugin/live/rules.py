"""Setting a game up for a match: its role, its rules and its bots."""

import itertools
import math
import re
import socket
from dataclasses import replace
from pathlib import Path

import vizdoom

from hearing_plugin.live.errors import MatchError
from hearing_plugin.live.files import choose_files
from hearing_plugin.live.scenario import Scenario, bundled, wad_name
from hearing_plugin.live.settings import TICS_PER_MINUTE, Match

ARENA = "cig.wad"
DEATHMATCH = (
    "-deathmatch +sv_forcerespawn 1 +sv_noautoaim 1 +sv_respawnprotect 1 +sv_spawnfarthest 1 "
    "+sv_nocrouch 1"
)
"""The rules of ViZDoom's competitions, but for their wait to respawn and their hidden positions."""

_DEATHMATCH_ONLY = ARENA, "cig_with_unknown.wad"  # They have no place for one player to start.
_BOT_NAME = re.compile(r'^[\s{]*name\s+(?:"([^"\n]*)"|(\S+))', re.MULTILINE | re.IGNORECASE)
_QUOTABLE = re.compile(r'(?:(?!["$;\\])[ -~]){1,31}')  # ASCII that the console leaves as it is.


def new_game(match: Match, trained_on: Scenario | None) -> vizdoom.DoomGame:
    """Return a game with the scenario to play, unless the match names one for `arrange` to load."""
    game = vizdoom.DoomGame()
    if match.config is None and match.wad is None:
        if trained_on is None or _has_company(match):
            game.set_doom_scenario_path(str(bundled(ARENA)))
        else:
            trained_on.apply(game)
    return game


def arrange(game: vizdoom.DoomGame, match: Match) -> Match:
    """Apply the terms of the match to a game that has not started, and return them as they hold.

    A game whose own arguments make it a host or a joiner keeps that role, and its own rules.
    """
    choose_files(game, match)
    if match.seed is not None:
        game.set_seed(match.seed)
    game.set_window_visible(match.window)
    if role := _own_option(game, "-host", "-join"):
        if match.host or match.join is not None:
            raise MatchError("The game's own arguments have -host or -join. Give the role once.")
        game.set_game_args(f"+viz_connect_timeout {match.wait} {game.get_game_args()}")
        return match if role[0] == "-host" else _as_joiner(game, match, role[1])
    if _has_company(match) or wad_name(game).lower() in _DEATHMATCH_ONLY:
        game.set_episode_timeout(0)  # It would stop this player alone, and not the others.
        # Of a variable the engine takes the last value, so the user's own arguments follow.
        game.set_game_args(f"{_network_arguments(match)} {game.get_game_args()}")
    return match


def add_bots(game: vizdoom.DoomGame, count: int) -> None:
    """Add the first bots of the bots.cfg that the engine reads. Unnamed, it would draw lots."""
    if not count:
        return
    _, path = _own_option(game, "+viz_bots_path") or ("", "bots.cfg")
    # The engine has read it by its exact name, and knows no bot of a file that is named alike.
    if (roster := Path(path) if Path(path).is_file() else bundled(path)) is None:
        raise MatchError(f"There is no file {path}. Give +viz_bots_path its exact name.")
    names = ["".join(name) for name in _BOT_NAME.findall(roster.read_text("latin-1"))]
    if len(names) < count:
        raise MatchError(f"{roster} has only {len(names)} bots. Give fewer with --bots.")
    for name in names[:count]:
        if not _QUOTABLE.fullmatch(name):
            raise MatchError(f"The console cannot take the bot {name!r}. Rename it in {roster}.")
        game.send_game_command(f'addbot "{name}"')


def _own_option(game: vizdoom.DoomGame, *names: str) -> tuple[str, str] | None:
    """Return the first of these options among the game's arguments, with the word after it."""
    pairs = itertools.pairwise([*game.get_game_args().split(), ""])
    return next((pair for pair in pairs if pair[0] in names), None)


def _as_joiner(game: vizdoom.DoomGame, match: Match, address: str) -> Match:
    _, port = _own_option(game, "-port") or ("", str(match.port))
    joiner = replace(match, join=address if ":" in address else f"{address}:{port}")
    joiner.check()
    return joiner


def _has_company(match: Match) -> bool:
    return bool(match.host or match.join is not None or match.bots or match.frag_limit)


def _network_arguments(match: Match) -> str:
    patience = f"+viz_connect_timeout {match.wait}"
    if match.join is not None:
        return f"-join {_resolve(match.address)} {patience}"
    # With "-host 1" the engine plays by multiplayer rules, and opens no port.
    arguments = f"-host {match.host or 1} -port {match.port} {patience} {DEATHMATCH}"
    if match.tic_limit < math.inf:
        # For the other players to see the match end. Ours stops a second before the map changes.
        arguments += f" +timelimit {match.tic_limit / TICS_PER_MINUTE + 1 / 60:.6f}"
    elif not match.frag_limit:
        raise MatchError("A deathmatch does not end by itself. Add --minutes or --frag-limit.")
    return f"{arguments} +fraglimit {match.frag_limit or 0}"


def _resolve(address: str) -> str:
    parts = re.fullmatch(r"([\w.-]+):(\d{1,5})", address, re.ASCII)
    if parts is None or not 0 < (port := int(parts[2])) < 2**16:
        raise MatchError(f"Give --join an IPv4 address, as HOST or HOST:PORT, not {address!r}.")
    try:
        return f"{socket.gethostbyname(parts[1])}:{port}"
    except (OSError, UnicodeError) as error:
        raise MatchError(f"No machine is called {parts[1]}. Check the --join address.") from error
