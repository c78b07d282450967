"""What the tasks share: walk to a red pillar that hums, on a map that is drawn for each episode."""

import abc
import contextlib
import operator
from importlib import resources
from typing import Any, Literal, NamedTuple

import gymnasium
import numpy as np
import vizdoom
from gymnasium import spaces
from gymnasium.utils import EzPickle

from hearing_plugin.checks import check_choice, check_range
from hearing_plugin.errors import HearingError
from hearing_plugin.hearing import MAX_TICS, Hearing
from hearing_plugin.sources.emitter import Emitter
from hearing_plugin.tasks.engine import Engine
from hearing_plugin.tasks.udmf import PLAYER_START, Room, Thing, map_wad, walls_of
from hearing_plugin.wrapper import Observation, audio_space

GOAL = 20_000  # Its editor number in goal.decorate.
MARGIN = 48  # From a wall to the start or the goal.
SPLITS = ("train", "test")


class Maze(NamedTuple):
    """An episode's map, in map units."""

    rooms: list[Room]
    start: tuple[float, float]
    facing: int
    goal: tuple[float, float]


class PillarEnv(gymnasium.Env[Observation, np.int64], EzPickle, abc.ABC):
    """A task is a subclass that draws the maps and gives the rewards.

    It gives its arguments to `EzPickle.__init__`, so a copy can start an engine of its own.

    The observation is "screen", uint8 (120, 160, 3), and "audio", int16 (samples in a step, 2).
    The actions turn left, turn right, go forward and go back. Touching the pillar ends the episode.
    `info` holds "maze_seed", "tics" and "is_success".

    Args:
        split: Training maps have even seeds and test maps odd ones, so the two never meet.
        frame_skip: Tics in a step.
        time_limit: Tics after which an episode is truncated.
        sample_rate: Of the audio, in Hz.
        mute: Make the audio silent.
        walls: Whether sound goes round walls, or straight through them.
        render_mode: "rgb_array" makes `render` return the screen.

    Attributes:
        maze: The map in play. It is for videos and tests: the agent must not see it.
        presses: For each action, the value of each button.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": vizdoom.DEFAULT_TICRATE}  # noqa: RUF012
    maze: Maze
    observation_space: spaces.Dict

    def __init__(
        self,
        split: Literal["train", "test"] = "train",
        frame_skip: int = 10,
        time_limit: int = 2100,
        sample_rate: int = 22_050,
        mute: bool = False,
        walls: bool = True,
        render_mode: str | None = None,
    ) -> None:
        check_choice("split", split, SPLITS)
        check_range("frame_skip", frame_skip, 1, MAX_TICS)
        check_range("time_limit", time_limit, 1, 2**31 - 1)
        frame_skip, time_limit = int(frame_skip), int(time_limit)  # NumPy's would overflow.
        self.split, self.frame_skip, self.time_limit = split, frame_skip, time_limit
        self.mute, self.walls, self.render_mode = mute, walls, render_mode
        self.metadata = {**self.metadata, "render_fps": vizdoom.DEFAULT_TICRATE / frame_skip}

        data = resources.files("hearing_plugin.maps")
        self.game = vizdoom.DoomGame()
        self.game.load_config(str(data / "maze.cfg"))
        self._engine = Engine(self.game, (data / "goal.decorate").read_bytes())
        self.hearing = Hearing(self.game, sample_rate=sample_rate, walls=[], reverb=False)

        self.presses = np.eye(self.game.get_available_buttons_size(), dtype=int).tolist()
        self.action_space = spaces.Discrete(len(self.presses))
        screen = self.game.get_screen_height(), self.game.get_screen_width(), 3
        self.observation_space = spaces.Dict(
            screen=spaces.Box(0, 255, screen, np.uint8),
            audio=audio_space(frame_skip * self.hearing.samples_per_tic),
        )

    @abc.abstractmethod
    def _draw(self, seed: int) -> Maze:
        """Return the map that a seed stands for."""

    @abc.abstractmethod
    def _cost_per_tic(self, action: np.int64) -> float:
        """Return what an action costs, beside the 1 that touching the pillar earns."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Draw a map from this environment's split, or play `options["maze_seed"]` again."""
        super().reset(seed=seed)
        drawn = 2 * int(self.np_random.integers(2**31)) + SPLITS.index(self.split)
        maze_seed = (options or {}).get("maze_seed", drawn)
        check_range("maze_seed", maze_seed, 0, 2**128)
        self._maze_seed = int(maze_seed)
        self.maze = maze = self._draw(self._maze_seed)
        things = Thing(PLAYER_START, *maze.start, maze.facing), Thing(GOAL, *maze.goal)
        self.game.set_seed(self._maze_seed % 2**32)
        self._engine.play(map_wad(maze.rooms, things))
        if "audio" in self.observation_space.spaces:
            self._start_humming()
        self._tics = 0
        return self._observe(), self._info(success=False)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Hold one button for a step."""
        if not self.game.is_running():
            raise HearingError("The task has not begun. Call reset() before step().")
        with contextlib.suppress(TypeError):  # It may come as an array or tensor of one integer.
            action = operator.index(action)
        check_range("An action", action, 0, len(self.presses) - 1)
        tics = min(self.frame_skip, self.time_limit - self._tics)
        self.game.make_action(self.presses[action], tics)
        self._tics += tics
        success = self.game.get_game_variable(vizdoom.GameVariable.ITEMCOUNT) > 0
        out_of_time = self._tics >= self.time_limit and not success
        reward = success - self._cost_per_tic(action) * tics
        return self._observe(), reward, success, out_of_time, self._info(success)

    def render(self) -> Any:
        """Return the screen, in the render mode "rgb_array"."""
        return self._screen if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        """End the engine."""
        self._engine.close()

    def _start_humming(self) -> None:
        self.hearing.set_walls(walls_of(self.maze.rooms) if self.walls else [])
        self.hearing.emitters = (Emitter("beacon", at=self.maze.goal, gain=0 if self.mute else 1),)
        self.hearing.reset()

    def _observe(self) -> Observation:
        state = self.game.get_state()
        assert state is not None, "the engine's own episode never ends"
        self._screen = state.screen_buffer
        return {"screen": self._screen, **self._hear(state)}

    def _hear(self, state: vizdoom.GameState) -> Observation:
        return {"audio": self.hearing.listen(state, at_least=self.frame_skip)}

    def _info(self, success: bool) -> dict[str, Any]:
        return {"maze_seed": self._maze_seed, "tics": self._tics, "is_success": success}
