"""Where and when the player is, and whether an episode has begun: the engine does not say."""

import math
from typing import NamedTuple, Self

import vizdoom

from hearing_plugin.acoustics.scene import Pose
from hearing_plugin.errors import HearingError

_X = vizdoom.GameVariable.POSITION_X
_Y = vizdoom.GameVariable.POSITION_Y
_FACING = vizdoom.GameVariable.ANGLE
_FIELD_OF_VIEW = vizdoom.GameVariable.CAMERA_FOV


class Moment(NamedTuple):
    """What tells one point in a game from another."""

    map_name: str
    tic: int
    state_number: float
    state_tic: int  # It trails `tic` when the game has advanced with no new state.
    pose: Pose

    @classmethod
    def read(cls, game: vizdoom.DoomGame, state: vizdoom.GameState | None, last_pose: Pose) -> Self:
        """Return the present. A finished episode has no state, and its player stays put."""
        map_name, tic = game.get_doom_map(), game.get_episode_time()
        if state is None:
            return cls(map_name, tic, math.inf, tic, last_pose)
        variable = game.get_game_variable
        pose = Pose(variable(_X), variable(_Y), variable(_FACING))
        if not any(pose) and variable(_FIELD_OF_VIEW) == 0:
            raise HearingError(
                "The engine hides the player's position, so nothing can be heard.\n"
                "Remove +viz_nocheat from the game, or from its host."
            )
        return cls(map_name, tic, state.number, state.tic, pose)

    def can_follow(self, earlier: Self) -> bool:
        """Whether both can be of one episode."""
        if self.map_name != earlier.map_name or self.tic < earlier.tic:
            return False
        if self.state_number == earlier.state_number:
            return (self.state_tic, self.pose) == (earlier.state_tic, earlier.pose)
        return self.state_number > earlier.state_number
