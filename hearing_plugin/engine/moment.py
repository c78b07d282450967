"""When and where the player is, and whether an episode has begun: the engine does not say."""

import math
from typing import NamedTuple, Self

import vizdoom

from hearing_plugin.acoustics.scene import Pose

_X = vizdoom.GameVariable.POSITION_X
_Y = vizdoom.GameVariable.POSITION_Y
_Z = vizdoom.GameVariable.POSITION_Z
_FACING = vizdoom.GameVariable.ANGLE
_PITCH = vizdoom.GameVariable.PITCH
_FIELD_OF_VIEW = vizdoom.GameVariable.CAMERA_FOV


def hides_positions(game: vizdoom.DoomGame) -> bool:
    """Whether a running game has +viz_nocheat, its own or its host's. No camera has this view."""
    return game.get_game_variable(_FIELD_OF_VIEW) == 0


class Moment(NamedTuple):
    """What tells one point in a game from another."""

    engine: str  # A game that is closed and started again has another.
    map_name: str
    tic: int
    state_number: float
    state_tic: int  # It trails `tic` when the game has advanced with no new state.
    pose: Pose
    is_hidden: bool = False  # By +viz_nocheat. The pose is then all zeros.

    @classmethod
    def read(cls, game: vizdoom.DoomGame, state: vizdoom.GameState | None, last_pose: Pose) -> Self:
        """Return the present. A finished episode has no state, and its player stays put."""
        engine, map_name, tic = game.get_instance_id(), game.get_doom_map(), game.get_episode_time()
        if state is None:
            return cls(engine, map_name, tic, math.inf, tic, last_pose)
        get = game.get_game_variable
        pose = Pose(get(_X), get(_Y), get(_FACING), get(_Z), 0 - get(_PITCH))
        is_hidden = not any(pose) and hides_positions(game)
        return cls(engine, map_name, tic, state.number, state.tic, pose, is_hidden)

    @property
    def has_left_the_map(self) -> bool:
        """An episode that ends at the map's exit sets the clock back to 0 as it does."""
        return self.state_number == math.inf and self.tic == 0

    def can_follow(self, earlier: Self) -> bool:
        """Whether both can be of one episode."""
        if self.engine != earlier.engine:
            return False
        if self.has_left_the_map:
            return True
        if self.map_name != earlier.map_name or self.tic < earlier.tic:
            return False
        if self.state_number == earlier.state_number:
            return (self.state_tic, self.pose) == (earlier.state_tic, earlier.pose)
        return self.state_number > earlier.state_number
