"""Sources in a floor plan, as a listener who moves through it hears them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.acoustics import binaural
from hearing_plugin.acoustics.head import measured_head
from hearing_plugin.acoustics.limiter import limit, new_limiter
from hearing_plugin.acoustics.loops import Loops, pack_loops
from hearing_plugin.acoustics.paths import PATH, SOURCE, Spread, find_paths, spread_from
from hearing_plugin.acoustics.propagation import ARRIVAL, propagate
from hearing_plugin.acoustics.sightlines import connect_corners, refresh
from hearing_plugin.acoustics.walls import index_walls


class Pose(NamedTuple):
    """Where the listener is, and the way that it faces in degrees anticlockwise from east."""

    x: float
    y: float
    facing: float


class Source(NamedTuple):
    """The truth behind one source's sound.

    Attributes:
        position: Where it is.
        path: The points that its sound passes, from the source to the listener, (n, 2).
        path_length: In map units.
        bearing: Where it seems to be, in degrees from straight ahead, positive to the left.
        gain: The share of its amplitude that arrives, at low frequencies.
    """

    position: tuple[float, float]
    path: NDArray[np.float64]
    path_length: float
    bearing: float
    gain: float


class Scene:
    """A floor plan and its sources. It starts as silent, open ground."""

    def __init__(self, sample_rate: int) -> None:
        self.block_size = sample_rate // binaural.BLOCKS_PER_SECOND
        self._head = measured_head(sample_rate)
        self._spread: Spread | None = None  # Worked out when it is next needed.
        self._voices = binaural.silent_voices(0, self._head)
        self.set_sources(np.empty((0, 2)), pack_loops([], []))
        self.set_walls(np.empty((0, 4)), np.empty(0))
        self.restart()

    def set_walls(self, lines: NDArray[np.float64], opacity: NDArray[np.float64]) -> None:
        """Replace the floor plan with lines (n, 4) and their opacities (n,), as in `walls`."""
        self._walls = index_walls(lines, opacity.copy())
        self._sightlines = connect_corners(self._walls)
        self._spread = None

    def set_opacity(self, opacity: NDArray[np.float64]) -> None:
        """Open and shut doors. Walls must stay SOLID, and nothing else may become so."""
        changed = np.flatnonzero(opacity != self._walls.opacity)
        if len(changed):
            self._walls.opacity[:] = opacity
            refresh(self._sightlines, self._walls, changed)
            self._spread = None

    def set_sources(self, positions: NDArray[np.float64], loops: Loops) -> None:
        """Replace the sources with loops at positions (n, 2). The nth goes on from the last nth."""
        self._positions, self._loops = positions, loops
        self._paths = np.zeros(len(positions), PATH)
        self._arrivals = np.zeros(len(positions), ARRIVAL)
        self._spread = None
        earlier, self._voices = self._voices, binaural.silent_voices(len(positions), self._head)
        for old, new in zip(earlier, self._voices, strict=True):
            new[: len(old)] = old[: len(new)]

    def restart(self) -> None:
        """Go back to the silent moment at which all sources begin to sound."""
        self._voices = binaural.silent_voices(len(self._positions), self._head)
        self._limiter = new_limiter(self.block_size)
        self._blocks_played = 0

    def render(self, pose: Pose, blocks: int) -> NDArray[np.int16]:
        """Return the next blocks of 1/35 s, as (samples, 2), while the listener moves to `pose`."""
        self._locate(pose)
        if self._blocks_played == 0:  # There is nothing to slide from.
            self._voices.arrival[:] = self._arrivals
        mix = np.empty((blocks, 2, self.block_size), np.float32)
        binaural.render(
            self._voices, self._arrivals, self._loops, self._head, self._blocks_played, mix
        )
        self._blocks_played += blocks
        audio = np.empty((blocks * self.block_size, 2), np.int16)
        limit(self._limiter, mix, audio)
        return audio

    def sources(self, pose: Pose) -> list[Source]:
        """Return how each source reaches a listener at `pose`."""
        spread = self._locate(pose)
        found = []
        for index, (x, y) in enumerate(self._positions.tolist()):
            path, arrival = self._paths[index], self._arrivals[index]
            points, corner = [pose[:2]], path["last_corner"]
            while corner != SOURCE:
                points.append(self._sightlines.waypoint[corner])
                corner = spread.previous[index, corner]
            route = np.array([(x, y), *reversed(points)])
            gain = float(arrival["gain"] * self._loops.gain[index])
            found.append(
                Source((x, y), route, float(path["length"]), float(arrival["bearing"]), gain)
            )
        return found

    def _locate(self, pose: Pose) -> Spread:
        """Bring the paths and arrivals up to date."""
        if self._spread is None:
            self._spread = spread_from(self._positions, self._walls, self._sightlines)
        listener = float(pose.x), float(pose.y)
        find_paths(self._walls, self._sightlines, self._spread, listener, self._paths)
        propagate(self._paths, float(pose.facing), self._arrivals)
        return self._spread
