"""From the game's state to an observation: the one way, for training and for play."""

from collections import deque
from collections.abc import Sequence

import numpy as np
import vizdoom

from hearing_plugin.engine.moment import hides_positions
from hearing_plugin.hearing import Hearing
from hearing_plugin.live.ears import Ears
from hearing_plugin.live.errors import HiddenMatchError
from hearing_plugin.live.game_setup import GameSetup
from hearing_plugin.wrapper import Observation

_POSE = ("POSITION_", "VELOCITY_", "CAMERA_", "ANGLE", "PITCH", "ROLL", "VIEW_HEIGHT")


class Observer:
    """Builds what `GameSetup.inputs` describes. Make it before `game.init()`.

    Attributes:
        ears: None for an agent that does not hear.
    """

    def __init__(
        self, game: vizdoom.DoomGame, setup: GameSetup, hearing: Hearing | None = None
    ) -> None:
        self.ears = Ears(game, setup.hearing, hearing) if setup.hearing else None
        self._game, self._setup = game, setup
        self._variables = [getattr(vizdoom.GameVariable, name) for name in setup.game_variables]
        self._frames: deque[Observation] = deque(maxlen=setup.frame_stack)

    def start(self) -> None:
        """Check what the running game lets an agent sense: its host may hide things."""
        is_hidden = hides_positions(self._game)
        variables = self._setup.game_variables
        hidden = [*self._setup.buffers, *(name for name in variables if name.startswith(_POSE))]
        if is_hidden and hidden:
            raise HiddenMatchError(
                f"This game has +viz_nocheat, which hides the agent's {', '.join(hidden)}.\n"
                "Remove +viz_nocheat from the host, or play an agent that does without."
            )
        if self.ears:
            self.ears.tune_in(is_hidden)

    def close(self) -> None:
        """Remove temporary files."""
        if self.ears:
            self.ears.close()

    def forget(self) -> None:
        """Start the frame stack afresh."""
        self._frames.clear()

    def observe(self, state: vizdoom.GameState, last_action: Sequence[float]) -> Observation:
        """Return the present, with the sound that `ears` has listened to."""
        frame: Observation = {
            name: np.atleast_3d(getattr(state, f"{name}_buffer"))
            for name in ("screen", *self._setup.buffers)
        }
        if self.ears:
            frame["audio"] = self.ears.recent
        if self._variables:
            values = [self._game.get_game_variable(variable) for variable in self._variables]
            frame["gamevariables"] = np.array(values, np.float32)
        frame["last_action"] = np.array(last_action, np.float32)
        if self._setup.frame_stack == 1:
            return frame
        self._frames.extend([frame] * (1 if self._frames else self._setup.frame_stack))
        return {name: np.stack([each[name] for each in self._frames]) for name in frame}
