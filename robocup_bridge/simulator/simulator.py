"""A batch of matches, stepped together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from robocup_bridge.actions import ACTION, VIEW_WIDTHS
from robocup_bridge.errors import MatchError
from robocup_bridge.game.pitch import HALF_WIDTH
from robocup_bridge.game.play_modes import Mode
from robocup_bridge.habits import Habits
from robocup_bridge.percept import MAX_PLAYERS, NEITHER, SENSES, require_team_size
from robocup_bridge.protocol.commands import ViewQuality, ViewWidth
from robocup_bridge.simulator import cycle, rules, state
from robocup_bridge.simulator.player_types import draw_player_types
from robocup_bridge.simulator.rules import USUAL_RULES, Rules

MAX_MATCHES = 10_000  # With 22 players, each takes 130 kB.
_BENCH_Y, _BENCH_GAP = -HALF_WIDTH - 3.0, 3.0


class Simulator:
    """Seat players with `join`, then fill `actions`, call `step` and read `senses`, in turn.

    Args:
        matches: How many to play at once. A match's course does not depend on the others.
        players: The most that a side can have, 1 to 11.
        seed: Fixes the noise and the player types.

    Attributes:
        actions: An `ACTION` for each (side, match, player). `step` clears them.
        senses: A `SENSES` for each (side, match, player).
        matches: The true state, a `state.MATCH` for each. Write to it to stage a scene.
    """

    def __init__(
        self,
        matches: int = 1,
        players: int = MAX_PLAYERS,
        seed: int = 0,
        rules: Rules = USUAL_RULES,
    ) -> None:
        self.check(matches, players, seed)
        self.actions = np.zeros((2, matches, players), ACTION)
        self.senses = np.zeros((2, matches, players), SENSES)
        self.matches = np.zeros(matches, state.MATCH)
        self._set_up(rules, np.random.default_rng(seed).spawn(matches))

    @staticmethod
    def check(matches: int, players: int, seed: int) -> None:
        require_team_size(players)
        if not 1 <= matches <= MAX_MATCHES:
            raise MatchError(f"Play 1 to {MAX_MATCHES:,} matches at once, not {matches}.")
        if seed < 0:
            raise MatchError(f"A seed is 0 or more, not {seed}.")

    @property
    def playing(self) -> int:
        """How many of the matches are not over."""
        return int(np.count_nonzero(self.matches["mode"] != Mode.TIME_OVER.value))

    def join(self, side: int, number: int, team: str, habits: Habits, goalie: bool = False) -> None:
        """Seat a player in every match, beside the pitch as on the server."""
        if side not in (0, 1) or not 1 <= number <= self.senses.shape[2]:
            raise MatchError(f"There is no place for player {number} on side {side}.")
        player = self.player(side, number)
        player["present"], player["team"], player["goalie"] = True, team, goalie
        player["position"] = complex((2 * side - 1) * _BENCH_GAP * number, _BENCH_Y)
        player["velocity"], player["protocol"] = 0, habits.protocol
        player["synch_see"] = habits.views_in_step
        self.change_view(side, number, habits.view_width, habits.view_quality)
        senses = self.senses[side, :, number - 1]
        senses["team"], senses["side"], senses["number"] = team, side, number
        senses["goalie"] = goalie

    def join_team(self, side: int, team: str, habits: Habits) -> None:
        for number in range(1, self.senses.shape[2] + 1):
            self.join(side, number, team, habits, number == 1 and habits.goalie > 0)

    def player(self, side: int, number: int) -> NDArray[np.void]:
        """The true state of one player, in each match."""
        return self.matches["players"][:, side * MAX_PLAYERS + number - 1]

    def change_view(self, side: int, number: int, width: ViewWidth, quality: ViewQuality) -> None:
        """As the server does, this ignores a request for low quality under synch_see."""
        player = self.player(side, number)
        if quality == "high" or not player["synch_see"].any():
            player["view_width"], player["low_quality"] = VIEW_WIDTHS.index(width), quality == "low"

    def step(self) -> None:
        """Play one cycle."""
        if not cycle.advance(self.matches, self.actions):
            raise MatchError("An action holds a number that is not finite. No cycle was played.")
        cycle.perceive(self.matches, self.senses)

    def _set_up(self, chosen: Rules, randoms: Sequence[np.random.Generator]) -> None:
        matches, players = self.matches, self.matches["players"]
        for name, value in vars(chosen).items():
            matches[name] = value
        matches["mode"], matches["countdown"] = Mode.BEFORE_KICK_OFF, chosen.kick_off_wait
        matches["mode_side"] = matches["last_side"] = NEITHER
        matches["taker"] = matches["holder"] = state.NOBODY
        for match, random in zip(matches, randoms, strict=True):
            match["random"] = random.bit_generator.random_raw()
            match["types"] = draw_player_types(random)
            match["players"]["view_ticks"] = random.integers(4, size=2 * MAX_PLAYERS)

        players["index"] = np.arange(2 * MAX_PLAYERS)
        players["side"] = players["index"] // MAX_PLAYERS
        players["number"] = players["index"] % MAX_PLAYERS + 1
        players["type"] = matches["types"][:, :1]
        players["stamina"], players["capacity"] = rules.STAMINA_MAX, rules.STAMINA_CAPACITY
        players["effort"] = players["recovery"] = 1.0
