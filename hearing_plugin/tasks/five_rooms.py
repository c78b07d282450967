"""The task of Woubie et al. (2019): find a pillar in a big room, or in one of four around it."""

import math
import tomllib
from importlib import resources
from typing import Any, get_args

import numpy as np
import vizdoom
from gymnasium.utils import EzPickle

from hearing_plugin.checks import check_choice, check_range
from hearing_plugin.tasks import Cue, Goal, speech
from hearing_plugin.tasks.pillar import MARGIN, Maze, PillarEnv
from hearing_plugin.tasks.udmf import Room
from hearing_plugin.wrapper import Observation

START = 0.0, 0.0
_CLEAR_OF_START = 64  # A pillar that is nearer could be touched without a step.
_POSITION = vizdoom.GameVariable.POSITION_X, vizdoom.GameVariable.POSITION_Y


class FiveRoomsEnv(PillarEnv):
    """The player starts in the middle, facing any way. Each tic costs 1, and the pillar earns 1.

    Args:
        goal: Where the pillar is: "fixed" in the big room, or anywhere in the "big-room" or in
            "any-room".
        cue: What is observed beside "screen". "binaural" is "audio", the pillar's hum. The paper's
            are "pitch", float32 (114,) in Hz, and "raw", float32 (100,). "none" is nothing.
        cue_chance: The share of steps on which it is heard. On the others it is all zeros.
        options: As for `PillarEnv`.
    """

    def __init__(
        self,
        goal: Goal = "any-room",
        cue: Cue = "binaural",
        cue_chance: float = 1.0,
        **options: Any,
    ) -> None:
        EzPickle.__init__(self, goal, cue, cue_chance, **options)
        check_choice("goal", goal, get_args(Goal))
        check_choice("cue", cue, get_args(Cue))
        check_range("cue_chance", cue_chance, 0.0, 1.0)
        super().__init__(**options)
        self.goal, self.cue, self.cue_chance = goal, cue, cue_chance
        if cue != "binaural":
            del self.observation_space.spaces["audio"]
        if cue in ("pitch", "raw"):
            self.observation_space[cue] = speech.space_of(cue)

        file = resources.files("hearing_plugin.maps") / "five_rooms.toml"
        plan = tomllib.loads(file.read_text("utf-8"))
        self._fixed_goal = tuple(plan["fixed_goal"])
        self._rooms, self._halls = (
            [Room(list(map(tuple, each["outline"])), each["wall_texture"]) for each in plan[kind]]
            for kind in ("rooms", "halls")
        )

    def _draw(self, seed: int) -> Maze:
        # The gaps in the cue go on from here, so every cue meets the same maps from one seed.
        self._luck = rng = np.random.default_rng(seed)
        room = self._rooms[rng.integers(len(self._rooms)) if self.goal == "any-room" else 0]
        low, high = np.min(room.outline, axis=0) + MARGIN, np.max(room.outline, axis=0) - MARGIN
        goal = self._fixed_goal if self.goal == "fixed" else START
        while math.dist(goal, START) < _CLEAR_OF_START:
            goal = tuple(rng.integers(low, high, endpoint=True).tolist())
        return Maze(self._rooms + self._halls, START, int(rng.integers(360)), goal)

    def _cost_per_tic(self, action: np.int64) -> float:
        return 1.0

    def _hear(self, state: vizdoom.GameState) -> Observation:
        if self.cue == "none":
            return {}
        if self.cue == "binaural":
            heard = super()._hear(state)
        else:
            place = map(self.game.get_game_variable, _POSITION)
            heard = {self.cue: speech.hear(self.cue, math.dist(place, self.maze.goal))}
        if self.mute or self._luck.random() >= self.cue_chance:
            return {name: np.zeros_like(sound) for name, sound in heard.items()}
        return heard
