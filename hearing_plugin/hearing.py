"""The hook between a running `DoomGame` and the acoustics."""

from collections.abc import Iterable

import numpy as np
import vizdoom
from numpy.typing import ArrayLike, NDArray

from hearing_plugin.acoustics.loops import pack_loops
from hearing_plugin.acoustics.scene import Pose, Scene, Source
from hearing_plugin.acoustics.walls import SOLID
from hearing_plugin.emitter import Emitter, as_emitters
from hearing_plugin.errors import HearingError
from hearing_plugin.floor_plan import MapFollower, as_lines
from hearing_plugin.moment import Moment
from hearing_plugin.sounds import load_loop

SAMPLE_RATES = (11_025, 22_050, 44_100)


class Hearing:
    """Gives the player of a game two ears. Make it before `game.init()`.

    Args:
        game: Any `DoomGame`.
        emitters: What there is to hear.
        sample_rate: 11,025, 22,050 or 44,100 Hz.
        walls: By default walls and doors are read from the game's sectors info, which this
            switches on. If you know them and they never move, give them here as for `set_walls`.

    Attributes:
        samples_per_tic: The sample rate over 35.
        pose: Where the listener was at the end of the last `listen`.
    """

    def __init__(
        self,
        game: vizdoom.DoomGame,
        emitters: Iterable[Emitter] = (),
        *,
        sample_rate: int = 22_050,
        walls: ArrayLike | None = None,
    ) -> None:
        if not isinstance(game, vizdoom.DoomGame):
            raise HearingError("Give Hearing a DoomGame. For an environment, use AddHearing.")
        if sample_rate not in SAMPLE_RATES:
            raise HearingError(f"Give a sample rate among {SAMPLE_RATES}, not {sample_rate!r}.")
        self.game = game
        self.sample_rate = int(sample_rate)
        self._scene = Scene(self.sample_rate)
        self.samples_per_tic = self._scene.block_size
        self.emitters = emitters
        self._follower = MapFollower(game, self._scene) if walls is None else None
        if walls is not None:
            self.set_walls(walls)
        self.pose = Pose(0, 0, 0)
        self._last: Moment | None = None

    @property
    def emitters(self) -> tuple[Emitter, ...]:
        """What there is to hear. Assign the same sounds, in order, at new places to move them."""
        return self._emitters

    @emitters.setter
    def emitters(self, emitters: Iterable[Emitter]) -> None:
        emitters = as_emitters(emitters)
        sounds = {id(emitter.sound): emitter.sound for emitter in emitters}
        loops = {key: load_loop(sound, self.sample_rate) for key, sound in sounds.items()}
        self._emitters = emitters
        self._scene.set_sources(
            np.array([emitter.at for emitter in emitters], np.float64).reshape(-1, 2),
            pack_loops([loops[id(e.sound)] for e in emitters], [e.gain for e in emitters]),
        )

    def set_walls(self, walls: ArrayLike) -> None:
        """Hear these walls from now on, whatever the map: rows of x1, y1, x2, y2, or none."""
        lines = as_lines(walls)
        self._scene.set_walls(lines, np.full(len(lines), SOLID))
        self._follower = None

    def listen(
        self, state: vizdoom.GameState | None = None, *, at_least: int = 0
    ) -> NDArray[np.int16]:
        """Return the sound of the tics since the last call, or since the episode began.

        Args:
            state: The game's current state, if you have it: fetching it twice costs time.
            at_least: Return this many tics even if fewer have passed, as at either end of an
                episode, so that observations keep their shape.

        Returns:
            int16 of shape (tics * samples_per_tic, 2), left ear first.
        """
        if not self.game.is_running():
            raise HearingError("The game is not running. Call game.init() before listen().")
        state = state or self.game.get_state()
        now = Moment.read(self.game, state, self.pose)
        if self._last is None or not now.can_follow(self._last):
            self._scene.restart()
            if self._follower is not None:
                self._follower.expect_another_map()
            elapsed = max(0, now.tic - self.game.get_episode_start_time())
        else:
            elapsed = now.tic - self._last.tic
        if state is not None and self._follower is not None:
            self._follower.follow(state)
        self._last, self.pose = now, now.pose
        return self._scene.render(now.pose, max(elapsed, at_least))

    def sources(self) -> list[Source]:
        """Return the truth behind each emitter's sound, at the end of the last `listen`."""
        if self._last is None:
            raise HearingError("Nothing has been heard yet. Call listen() before sources().")
        return self._scene.sources(self.pose)

    def reset(self) -> None:
        """Treat the next `listen` as the first of an episode.

        `listen` notices that by itself, as long as it is called after every step. It cannot if
        an episode had one step, and the next one's first step ends in the very same state.
        """
        self._last = None
