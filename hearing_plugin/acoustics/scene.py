"""Voices in a floor plan, as a listener who moves through it hears them."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.acoustics import binaural
from hearing_plugin.acoustics.bends import LISTENER
from hearing_plugin.acoustics.calls import Steady
from hearing_plugin.acoustics.geometry import Geometry
from hearing_plugin.acoustics.head import measured_head, no_head
from hearing_plugin.acoustics.limiter import limit, new_limiter
from hearing_plugin.acoustics.paths import FIRST_LEGS, PATH, find_paths, new_search
from hearing_plugin.acoustics.propagation import ARRIVAL, propagate
from hearing_plugin.acoustics.reverb import reverberate, silent_reverb
from hearing_plugin.acoustics.room import reverberation_time
from hearing_plugin.acoustics.voices import BLOCKS_PER_SECOND, Voices

_STRIDES = 48.0  # In map units.
_NOWHERE = math.inf, math.inf


class Pose(NamedTuple):
    """Where the listener is, and which way it looks."""

    x: float
    y: float
    facing: float  # Degrees anticlockwise from east.
    z: float = 0.0
    pitch: float = 0.0  # Degrees above the horizon.


class Source(NamedTuple):
    """The truth behind one sound.

    Attributes:
        position: Its x and y.
        path: The points that its sound passes, from the source to the listener, (n, 2).
        path_length: In map units.
        bearing: Where it seems to be, in degrees from straight ahead, positive to the left.
        gain: The share of its amplitude that arrives, at low frequencies.
        elevation: In degrees above the listener's line of sight.
        origin: The `Emitter` that makes it, or the game's name for it.
    """

    position: tuple[float, float]
    path: NDArray[np.float64]
    path_length: float
    bearing: float
    gain: float
    elevation: float
    origin: Any


class Scene:
    """It starts as silent, open ground. Each keyword switches off what it names.

    Attributes:
        voices: What is playing.
        geometry: The floor plan.
        block_size: The samples in 1/35 s.
    """

    _find_paths, _propagate = Steady(find_paths), Steady(propagate)
    _time_room, _reverberate = Steady(reverberation_time), Steady(reverberate)
    _render, _limit = Steady(binaural.render), Steady(limit)

    def __init__(
        self, sample_rate: int, *, walls: bool = True, reverb: bool = True, head: bool = True
    ) -> None:
        self.voices = Voices()
        self.block_size = sample_rate // BLOCKS_PER_SECOND
        self._head = measured_head(sample_rate) if head else no_head()
        self._has_walls, self._has_reverb = walls, reverb
        self.geometry = self._obstacles = Geometry(np.empty((0, 4)))
        memory = self._head.taps.shape[2] + self._head.longest_lag - 1
        self._sounding = binaural.Sounding(
            self.voices.table, np.zeros(1, ARRIVAL), np.zeros((1, memory), np.float32)
        )
        self._fit_to_voices()
        self.restart()

    def set_geometry(self, geometry: Geometry) -> None:
        """Take up another floor plan, or the same one after its doors have moved."""
        if self._has_walls:
            self._renew_search(geometry, self._search.legs.shape[1])
        self.geometry, self._measured_at = geometry, _NOWHERE

    def restart(self) -> None:
        """Go back to silence, with no voices."""
        self.voices.clear()
        self._measured_at = _NOWHERE
        self._reverb = silent_reverb(self.block_size * BLOCKS_PER_SECOND)
        self._limiter = new_limiter(self.block_size)

    def render(self, pose: Pose, blocks: int) -> NDArray[np.int16]:
        """Return the next blocks of 1/35 s, as (samples, 2), while the listener moves to `pose`."""
        audio = np.empty((blocks * self.block_size, 2), np.int16)
        if blocks:
            self._locate(pose)
            mix = np.empty((blocks, 3, self.block_size), np.float32)
            bank = self.voices.bank.samples
            self._render.call(self._sounding, self._arrivals, bank, self._head, mix)
            if self._has_reverb:
                self._reverberate.call(self._reverb, self._ringing_at(pose), mix)
            self._limit.call(self._limiter, mix, audio)
        return audio

    def _ringing_at(self, pose: Pose) -> float:
        """Return the reverberation time. The room is measured again after every few strides."""
        here = float(pose.x), float(pose.y)
        if math.dist(here, self._measured_at) > _STRIDES:
            self._measured_at = here
            self._ringing: float = self._time_room.call(self.geometry.walls, here)
        return self._ringing

    def sources(self, pose: Pose) -> list[Source]:
        """Return how each voice reaches a listener at `pose`, the oldest first."""
        self._locate(pose)
        return [self._source(row, pose) for row in self.voices.in_use()]

    def _source(self, row: int, pose: Pose) -> Source:
        x, y, height = self.voices.places[row].tolist()
        position = (pose.x, pose.y) if math.isnan(x) else (x, y)
        points, corner = [position], self._paths[row]["first_corner"]
        while corner != LISTENER:
            points.append(self._obstacles.sightlines.corners.waypoint[corner])
            corner = self._search.onward[corner]
        arrival = self._arrivals[row]
        return Source(
            position=position,
            path=np.array([*points, pose[:2]]),
            path_length=math.hypot(self._paths[row]["length"], np.nan_to_num(height - pose.z)),
            bearing=float(arrival["bearing"]),
            gain=float(arrival["gain"] * self.voices.table[row]["gain"]),
            elevation=float(arrival["elevation"]),
            origin=self.voices.labels[row],
        )

    def _locate(self, pose: Pose) -> None:
        """Bring the paths and arrivals up to date."""
        if self._sounding.voices is not self.voices.table:
            self._fit_to_voices()
        x, y, facing, z, pitch = map(float, pose)
        plan, voices = self._obstacles, self.voices
        while not self._find_paths.call(
            plan.walls, plan.sightlines, self._search, (x, y), voices.places, self._paths
        ):
            self._renew_search(plan, 2 * self._search.legs.shape[1])
        self._propagate.call(self._paths, voices.table, (facing, z, pitch), self._arrivals)

    def _fit_to_voices(self) -> None:
        """Give every row of the voices' table, which only grows, a row in the other arrays."""
        rows = len(self.voices.table)
        _, heard, history = self._sounding
        self._sounding = binaural.Sounding(
            self.voices.table, np.resize(heard, rows), np.resize(history, (rows, history.shape[1]))
        )
        self._paths, self._arrivals = np.zeros(rows, PATH), np.zeros(rows, ARRIVAL)
        self._renew_search(self._obstacles, FIRST_LEGS)

    def _renew_search(self, obstacles: Geometry, legs: int) -> None:
        self._search = new_search(len(self._paths), obstacles.sightlines, legs)
        self._obstacles = obstacles
