"""`playsense/Soccer-v0`: one learner among scripted players."""

from collections.abc import Iterator
from typing import Any, ClassVar, cast

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from robocup_bridge.actions import Verb
from robocup_bridge.errors import MatchError
from robocup_bridge.game.play_modes import Mode, spell_call
from robocup_bridge.habits import CYCLE_MS, Habits
from robocup_bridge.match import TEAM_NAMES
from robocup_bridge.observation import BODY, INPUTS, Observation, observe
from robocup_bridge.percept import LEFT, NEITHER, RIGHT
from robocup_bridge.pictures.brush import Image
from robocup_bridge.pictures.overhead import draw_pitch
from robocup_bridge.pictures.views import VIEW_NAMES
from robocup_bridge.player import AnyPolicy, make_team, opened
from robocup_bridge.protocol.commands import ViewWidth
from robocup_bridge.protocol.message import LATEST_VERSION
from robocup_bridge.simulator import Rules, Simulator
from robocup_bridge.simulator.rules import MAXMOMENT, MAXPOWER, MOST_CYCLES
from robocup_bridge.team import KICK_OFF_PLACES, Team

_ACTION_SIZE = 8


class SoccerEnv(gymnasium.Env[Observation, NDArray[np.float32]]):
    """An episode runs from the line-up, with the ball free on the centre spot, to the first goal.

    The learner plays on the left, and a step is one cycle. Its action is eight numbers from -1 to
    1: scores for dash, turn and kick, of which the highest is played, then the dash's power and
    direction, the turn's moment, and the kick's power and direction. A power runs from 0 to 100,
    and an angle from -180 to 180. The reward is 1 for a goal and -1 for one conceded.

    Args:
        players: On each side, with the learner.
        number: The learner's shirt number, which says where it starts.
        teammates, opponents: An expert or a policy, or None for nobody.
        view_width: A narrow view is new in every step, a normal one in every second, and a wide one
            in every third.
        body: Add what the player senses of itself to the observation.
        progress_reward: A reward for each metre that the ball moves toward the opponents' end.
    """

    metadata: ClassVar[dict[str, Any]] = {  # type: ignore[misc]
        "render_modes": ["rgb_array"],
        "render_fps": 1000 // CYCLE_MS,
    }

    def __init__(
        self,
        players: int = 5,
        number: int = 1,
        teammates: AnyPolicy | None = "expert:krislet",
        opponents: AnyPolicy | None = "expert:krislet",
        view_width: ViewWidth = "narrow",
        body: bool = False,
        progress_reward: float = 0.0,
        render_mode: str | None = None,
    ) -> None:
        self.simulator = Simulator(1, players)
        if not 1 <= number <= players:
            raise MatchError(f"The learner's number must be from 1 to {players}, not {number}.")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise MatchError(f"The only render_mode is 'rgb_array', not {render_mode!r}.")
        self.render_mode = render_mode
        self._players, self._row = players, number - 1
        self._habits, self._progress_reward = Habits(LATEST_VERSION, view_width), progress_reward
        others = {LEFT: teammates, RIGHT: opponents}
        self._others = {side: opened(who) for side, who in others.items() if who is not None}
        self._teams: dict[int, Team] = {}

        picture = spaces.Box(0, 255, INPUTS[VIEW_NAMES[0]].shape, np.uint8)
        self._inputs: dict[str, spaces.Space[Any]] = dict.fromkeys(VIEW_NAMES, picture)
        if body:
            self._inputs[BODY] = spaces.Box(-1, 1, INPUTS[BODY].shape, np.float32)
        self.observation_space = cast("spaces.Space[Observation]", spaces.Dict(self._inputs))
        self.action_space = spaces.Box(-1, 1, (_ACTION_SIZE,), np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        seed = int(self.np_random.integers(2**62))
        self.simulator = Simulator(1, self._players, seed, Rules(MOST_CYCLES, kick_off_wait=4))
        self._teams = dict(self._make_teams(seed))
        self.simulator.join(LEFT, self._row + 1, TEAM_NAMES[LEFT], self._habits)
        match, place = self.simulator.matches[0], KICK_OFF_PLACES[self._row]
        while match["mode"] == Mode.BEFORE_KICK_OFF:
            self._play_cycle(Verb.MOVE, place.real, place.imag)
        # Whoever takes a kick-off may not dribble, which is no rule to begin learning with.
        match["mode"], match["mode_side"] = Mode.PLAY_ON, NEITHER
        self._play_cycle(Verb.NONE, 0.0, 0.0)
        return self._observe(), self._info()

    def step(
        self, action: NDArray[np.float32]
    ) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        match = self.simulator.matches[0]
        before = match["ball"]["position"]
        self._play_cycle(*_decode(action))
        reward = self._progress_reward * (match["ball"]["position"] - before).real
        if scored := bool(match["mode"] == Mode.GOAL):
            reward += 1.0 if match["mode_side"] == LEFT else -1.0
        return self._observe(), float(reward), scored, False, self._info()

    def render(self) -> Image | None:
        return draw_pitch(self.simulator.matches[0], self._row) if self.render_mode else None

    def _make_teams(self, seed: int) -> Iterator[tuple[int, Team]]:
        for side, who in self._others.items():
            team = make_team(who, self._players, 2 * seed + side)
            self.simulator.join_team(side, TEAM_NAMES[side], team.habits)
            yield side, team

    def _play_cycle(self, verb: int, first: float, second: float) -> None:
        senses, actions = self.simulator.senses[:, 0], self.simulator.actions[:, 0]
        for side, team in self._teams.items():
            team.act(senses[side], actions[side])
        actions[LEFT, self._row] = verb, first, second, 0.0, 0
        self.simulator.step()

    def _observe(self) -> Observation:
        batch = observe(self.simulator.senses[LEFT, 0], [self._row], self._inputs)
        return {name: array[0] for name, array in batch.items()}

    def _info(self) -> dict[str, Any]:
        match = self.simulator.matches[0]
        return {"play_mode": spell_call(match["mode"], match["mode_side"])}


def _decode(action: NDArray[np.float32]) -> tuple[int, float, float]:
    if np.shape(action) != (_ACTION_SIZE,) or not np.isfinite(action).all():
        raise MatchError(f"An action is {_ACTION_SIZE} numbers from -1 to 1, not {action!r:.80}.")
    dash_power, dash_direction, moment, kick_power, kick_direction = action[3:]
    return (
        (Verb.DASH, MAXPOWER * (dash_power + 1) / 2, MAXMOMENT * dash_direction),
        (Verb.TURN, MAXMOMENT * moment, 0.0),
        (Verb.KICK, MAXPOWER * (kick_power + 1) / 2, MAXMOMENT * kick_direction),
    )[int(np.argmax(action[:3]))]
