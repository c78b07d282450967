"""What a teacher reads from the engine's truth: who is in view, and which ways are open."""

import cmath
import math
from typing import NamedTuple

import numpy as np
import vizdoom
from numpy.typing import NDArray

WIDTH, HEIGHT = 160, 120
COLUMNS = 40
HEADINGS = np.arange(-40.0, 41.0, 4.0)
"""Degrees to the right of straight ahead."""

_FOCAL_X, _FOCAL_Y = 80, 96  # In pixels. Doom's are taller than they are wide.
_EYE_HEIGHT, _STEP_HEIGHT, _BODY_HEIGHT = 41, 24, 56
_ELBOW_ROOM = 26
_UNITS_PER_DEPTH = 7.4
_FAR = 1500.0
_SOLID = {"ExplosiveBarrel"}  # Of the things on the screen. Rockets and pickups are in no way.

_ROWS = np.arange(HEIGHT // 2 - 8, HEIGHT // 2 + 40, 2)
_DROP = ((_ROWS + 0.5 - HEIGHT / 2) / _FOCAL_Y)[:, None]
_ANGLES = np.arctan(((np.arange(COLUMNS) + 0.5) * WIDTH / COLUMNS - WIDTH / 2) / _FOCAL_X)
_OFF_HEADING = _ANGLES - np.radians(HEADINGS)[:, None]
_ACROSS, _ALONG = np.abs(np.sin(_OFF_HEADING)), np.cos(_OFF_HEADING)
_POSE = [
    getattr(vizdoom.GameVariable, name)
    for name in ("POSITION_X", "POSITION_Y", "POSITION_Z", "ANGLE", "VELOCITY_X", "VELOCITY_Y")
]


class Thing(NamedTuple):
    """An actor. Complex numbers are as the player faces: ahead, and 1j to the right."""

    name: str
    place: complex
    velocity: complex
    height: float  # Of its feet above the player's.

    @property
    def column(self) -> float:
        """Where it is on the screen, from 0 to `COLUMNS` if that is in view."""
        return COLUMNS / 2 * (1 + self.place.imag / max(self.place.real, 1))


class Surroundings:
    """The present state of a game that has its depth and labels buffers on.

    Attributes:
        velocity: The player's own, as in `Thing`.
        things: What has at least one pixel on the screen.
        obstacles: For each column of the screen, how far off the first thing in the way is.
        room: For each of `HEADINGS`, how far the player can walk.
    """

    def __init__(self, game: vizdoom.DoomGame, state: vizdoom.GameState) -> None:
        x, y, self._z, angle, *velocity = map(game.get_game_variable, _POSE)
        self._origin, self._facing = complex(x, y), cmath.rect(1, math.radians(angle))
        self.velocity = self._turned(complex(*velocity))
        self.things = [
            Thing(
                label.object_name,
                self._turned(
                    complex(label.object_position_x, label.object_position_y) - self._origin
                ),
                self._turned(complex(label.object_velocity_x, label.object_velocity_y)),
                label.object_position_z - self._z,
            )
            for label in state.labels or ()
        ]
        self.obstacles = _obstacles(state)
        is_in_the_way = self.obstacles * _ACROSS < _ELBOW_ROOM
        self.room = np.where(is_in_the_way, self.obstacles * _ALONG, _FAR).min(axis=1)

    def room_towards(self, heading: float) -> float:
        """Return how far the player can walk that way, or the nearest way that it can see."""
        return float(self.room[np.abs(HEADINGS - heading).argmin()])

    def thing(self, actor: vizdoom.Object) -> Thing:
        """Return any of the state's objects, in view or not."""
        place = self._turned(complex(actor.position_x, actor.position_y) - self._origin)
        velocity = self._turned(complex(actor.velocity_x, actor.velocity_y))
        return Thing(actor.name, place, velocity, actor.position_z - self._z)

    def _turned(self, vector: complex) -> complex:
        return (vector / self._facing).conjugate()


def bearing(place: complex) -> float:
    """Return degrees to the right of straight ahead."""
    return math.degrees(cmath.phase(place))


def _obstacles(state: vizdoom.GameState) -> NDArray[np.float64]:
    """Whatever is too high to step on and too low to pass under is in the way."""
    assert state.depth_buffer is not None
    assert state.labels_buffer is not None
    step = WIDTH // COLUMNS
    pixels = _ROWS, slice(step // 2, None, step)
    is_solid = np.ones(256, bool)
    for label in state.labels or ():
        is_solid[label.value] = label.object_name in _SOLID
    ahead = (state.depth_buffer[pixels] + 1.0) * _UNITS_PER_DEPTH
    height = _EYE_HEIGHT - ahead * _DROP
    is_in_the_way = (height > _STEP_HEIGHT + 2) & (height < _BODY_HEIGHT)
    is_in_the_way &= is_solid[state.labels_buffer[pixels]]
    distances: NDArray[np.float64] = np.where(is_in_the_way, ahead, _FAR).min(axis=0)
    return distances / np.cos(_ANGLES)
