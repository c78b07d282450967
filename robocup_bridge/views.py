"""A player's `see` as two pictures, from above, with the player looking up the page."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numba import njit
from numpy.typing import NDArray

from robocup_bridge.percept import LANDMARKS, Kind, Percept, Side
from robocup_bridge.protocol.see import See

Image: TypeAlias = NDArray[np.uint8]

SIZE = 256
VIEW_NAMES = ("full", "zoomed")
VIEWS_VERSION = 1  # A policy knows only the drawing that it learned from: raise this on any change.

# In the order of painting, so that nothing hides the ball.
LINE, FLAG, STRANGER, OPPONENT, TEAMMATE, OWN_GOAL, OPPOSING_GOAL, BALL = range(8)
GRASS = (20, 60, 30)
COLOURS = (
    (40, 150, 50),
    (60, 240, 70),
    (210, 60, 220),
    (255, 50, 50),
    (0, 210, 255),
    (50, 70, 255),
    (255, 220, 0),
    (255, 255, 255),
)

# A rim of grass round each disc keeps its edge from blending with what lies under it. The shades
# of that edge are all that tells a ball dead ahead from one a degree off, a fifth of a pixel away.
_RIM = 1.0
_EDGE_MARGIN = 5.0
_BEYOND_THE_PITCH = 1000.0  # Metres: where an object goes whose distance was not told.
_LEFT_GOAL, _RIGHT_GOAL = LANDMARKS.index("g l"), LANDMARKS.index("g r")


class Camera(NamedTuple):
    pixels_per_metre: float
    player_row: float
    shows_all: bool  # Whether an object out of frame is drawn at the edge, on its bearing.
    radii: tuple[float, ...]  # Pixels, for each of the colours. A line's is half its width.


FULL = Camera(2.0, 250.0, True, (0.6, 1.5, 4.0, 4.0, 4.0, 4.5, 4.5, 2.2))
ZOOMED = Camera(25.6, SIZE / 2, False, (1.5, 4.0, 9.0, 9.0, 9.0, 12.0, 12.0, 5.0))

# One block for both views: two would make the allocator return their pages on every call.
_EMPTY_VIEWS = np.full((2, SIZE, SIZE, 3), GRASS, np.uint8)


def render_views(see: See, side: Side, team: str) -> tuple[Image, Image]:
    """The full and the zoomed view, each uint8 RGB of shape (256, 256, 3).

    `side` and `team` are the player's own: they tell whose goal and whose players are whose.
    """
    if not isinstance(see, See):
        raise TypeError(f"Only a See can be drawn, not {type(see).__name__}.")
    if side not in ("l", "r"):
        raise ValueError(f"A side is 'l' or 'r', not {side!r}.")
    teams = see.objects["team"]
    own_goal = _LEFT_GOAL if side == "l" else _RIGHT_GOAL
    roles = _roles(see.objects, teams == team.encode(), teams == b"", own_goal)
    full, zoomed = _EMPTY_VIEWS.copy()
    _draw(full, FULL, see.objects, roles)
    _draw(zoomed, ZOOMED, see.objects, roles)
    return full, zoomed


@njit(cache=True)
def _roles(
    objects: Percept, ours: NDArray[np.bool_], teamless: NDArray[np.bool_], own_goal: int
) -> NDArray[np.int64]:
    """The colour of each object. A goal that is too close to name passes for a flag."""
    roles = np.empty(len(objects), np.int64)
    for index, seen in enumerate(objects):
        if seen.kind == Kind.BALL:
            roles[index] = BALL
        elif seen.kind == Kind.PLAYER:
            roles[index] = STRANGER if teamless[index] else TEAMMATE if ours[index] else OPPONENT
        elif seen.landmark in (_LEFT_GOAL, _RIGHT_GOAL):
            roles[index] = OWN_GOAL if seen.landmark == own_goal else OPPOSING_GOAL
        else:
            roles[index] = LINE if seen.kind == Kind.LINE else FLAG
    return roles


@njit(cache=True)
def _draw(image: Image, camera: Camera, objects: Percept, roles: NDArray[np.int64]) -> None:
    _draw_disc(image, SIZE / 2, camera.player_row, camera.radii[TEAMMATE], COLOURS[LINE])
    for role in range(len(COLOURS)):
        radius, colour = camera.radii[role], COLOURS[role]
        for index, seen in enumerate(objects):
            if roles[index] != role:
                continue
            bearing = math.radians(float(seen.direction))
            distance = _BEYOND_THE_PITCH if math.isnan(seen.distance) else float(seen.distance)
            reach = distance * camera.pixels_per_metre
            if role == LINE:  # Told by where the line of sight meets it, and at what angle.
                _draw_line(image, camera.player_row - reach, bearing, radius, colour)
            else:
                x, y = _place(camera, reach, bearing)
                _draw_disc(image, x, y, radius + _RIM, GRASS)
                _draw_disc(image, x, y, radius, colour)


@njit(cache=True)
def _place(camera: Camera, reach: float, bearing: float) -> tuple[float, float]:
    right, up = reach * math.sin(bearing), reach * math.cos(bearing)
    overshoot = 1.0
    if camera.shows_all:
        across = abs(right) / (SIZE / 2 - _EDGE_MARGIN)
        overshoot = max(1.0, across, up / (camera.player_row - _EDGE_MARGIN))
    return SIZE / 2 + right / overshoot, camera.player_row - up / overshoot


@njit(cache=True)
def _draw_disc(image: Image, x: float, y: float, radius: float, colour: tuple[int, ...]) -> None:
    for row in _pixels_within(y, radius + 0.5):
        for column in _pixels_within(x, radius + 0.5):
            away = math.sqrt((column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2)
            _blend(image, row, column, colour, radius + 0.5 - away)


@njit(cache=True)
def _draw_line(
    image: Image, y: float, angle: float, radius: float, colour: tuple[int, ...]
) -> None:
    """A line across the whole image, through the middle column at `y`."""
    normal_x, normal_y = math.cos(angle), math.sin(angle)
    slant = math.copysign(max(abs(normal_x), 1e-9), normal_x)
    for row in range(SIZE):
        offset = (row + 0.5 - y) * normal_y
        for column in _pixels_within(SIZE / 2 - offset / slant, (radius + 0.5) / abs(slant)):
            away = abs((column + 0.5 - SIZE / 2) * normal_x + offset)
            _blend(image, row, column, colour, radius + 0.5 - away)


@njit(cache=True)
def _pixels_within(centre: float, reach: float) -> range:
    """The rows or columns of the image that are this near to `centre`. None for a NaN."""
    if not (centre + reach > 0.0 and centre - reach < SIZE):
        return range(0, 0)
    return range(int(max(centre - reach, 0.0)), int(min(centre + reach + 1.0, float(SIZE))))


@njit(cache=True)
def _blend(image: Image, row: int, column: int, colour: tuple[int, ...], cover: float) -> None:
    if cover >= 1.0:
        for channel in range(3):
            image[row, column, channel] = colour[channel]
    elif cover > 0.0:
        for channel in range(3):
            under = float(image[row, column, channel])
            image[row, column, channel] = under + cover * (colour[channel] - under) + 0.5
