"""Keeping score over the maps of a match, whose counters the engine restarts with each."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import vizdoom

from hearing_plugin.live.errors import MatchError
from hearing_plugin.live.pacing import Pacer
from hearing_plugin.live.scenario import wad_name


class Standing(NamedTuple):
    name: str
    frags: int


class Result(NamedTuple):
    """How a match went.

    Attributes:
        frags: Kills of other players, less suicides.
        episodes: The maps, or single-player episodes, that were begun.
        reward: The scenario's own, summed over them.
        late: Decisions that were not ready for the next tic. There are none in lock-step.
        latency_median_ms, latency_p99_ms: From the end of a tic until the buttons were ready,
            which takes in the game's state, hearing and the agent. None with no decision.
        wad: The file whose maps this player loaded. A joiner's must be the same as its host's.
        hearing: "ours", "engine", or None for an agent that does not hear.
        others: Every other player, best first.
        ending: "time limit", "frag limit", "episode limit", "host left", "connection lost",
            "engine closed" or "interrupted".
    """

    frags: int
    deaths: int
    tics: int
    episodes: int
    reward: float
    decisions: int
    late: int
    latency_median_ms: float | None
    latency_p99_ms: float | None
    wad: str
    hearing: str | None
    others: list[Standing]
    ending: str


def server_state(game: vizdoom.DoomGame) -> vizdoom.ServerState:
    """Return who is playing."""
    try:
        return game.get_server_state()
    except (UnicodeDecodeError, RuntimeError) as error:
        raise MatchError(
            "A player's name is not UTF-8, and ViZDoom then reports no players at all.\n"
            "Have that player, or that bot, take another name."
        ) from error


class Scorer:
    """Adds up what changes from one look at the game to the next."""

    def __init__(self, game: vizdoom.DoomGame) -> None:
        self.tics = self.deaths = self.episodes = 0
        self.frags: Counter[int] = Counter()  # By the player's number.
        self._game = game
        self._me = int(game.get_game_variable(vizdoom.GameVariable.PLAYER_NUMBER))
        self._names: dict[int, str] = {}
        self._reward = self._map_reward = 0.0
        self.begin_episode()

    def begin_episode(self) -> None:
        """Count on from the engine's present figures."""
        self.episodes += 1
        self._reward += self._map_reward
        self._map_reward, self._map_tic = 0.0, 0
        self._map_deaths = self._death_count()
        self._map_frags = list(server_state(self._game).players_frags)
        self.update()

    @property
    def own_frags(self) -> int:
        """Those of the player that this game controls."""
        return self.frags[self._me]

    @property
    def map_has_changed(self) -> bool:
        """Whether another map has begun since the last update, with no end seen in between."""
        return (
            self._game.get_episode_time() < self._map_tic and not self._game.is_episode_finished()
        )

    def update(self) -> None:
        """Take in what has happened."""
        tic, deaths = self._game.get_episode_time(), self._death_count()
        # A map's exit resets the clock, and the length of that last step is lost.
        self.tics += tic - self._map_tic if tic >= self._map_tic else 1
        self.deaths += deaths - self._map_deaths
        self._map_tic, self._map_deaths = tic, deaths
        self._map_reward = self._game.get_total_reward()
        if not self._game.is_multiplayer_game():
            return
        server = server_state(self._game)
        present, names, frags = server.players_in_game, server.players_names, server.players_frags
        for player in filter(present.__getitem__, range(len(present))):
            self._names[player] = names[player]
            self.frags[player] += frags[player] - self._map_frags[player]
        self._map_frags = frags

    def result(self, pacer: Pacer, hearing: str | None, ending: str) -> Result:
        """Sum the match up. The engine need not be running."""
        median = p99 = None
        if latencies := pacer.latencies_s.tolist():
            median, p99 = np.round(1000 * np.percentile(latencies, [50, 99]), 3).tolist()
        others = [(n, frags) for n, frags in self.frags.most_common() if n != self._me]
        return Result(
            frags=self.own_frags,
            deaths=self.deaths,
            tics=self.tics,
            episodes=self.episodes,
            reward=self._reward + self._map_reward,
            decisions=pacer.asked,
            late=pacer.late,
            latency_median_ms=median,
            latency_p99_ms=p99,
            wad=wad_name(self._game),
            hearing=hearing,
            others=[Standing(self._names[player], frags) for player, frags in others],
            ending=ending,
        )

    def _death_count(self) -> int:
        return int(self._game.get_game_variable(vizdoom.GameVariable.DEATHCOUNT))
