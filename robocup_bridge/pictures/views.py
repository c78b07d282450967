"""A player's `see` as two pictures, from above, with the player looking up the page."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from playsense_jit import kernel
from robocup_bridge.percept import LANDMARKS, SIDES, Kind, Percept, Senses, Side, objects_of
from robocup_bridge.pictures.brush import Image as Image
from robocup_bridge.pictures.brush import draw_disc, draw_line
from robocup_bridge.protocol.see import See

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
RIM = 1.0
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
    if side not in SIDES:
        raise ValueError(f"A side is 'l' or 'r', not {side!r}.")
    full, zoomed = _EMPTY_VIEWS.copy()
    _draw_both(full, zoomed, see.objects, SIDES.index(side), team.encode())
    return full, zoomed


def render_senses(senses: Senses, rows: Sequence[int]) -> Image:
    """The latest views of some players, as uint8 (2, rows, 256, 256, 3): full, then zoomed."""
    views = _EMPTY_VIEWS[:, None].repeat(len(rows), axis=1)
    for full, zoomed, row in zip(*views, rows, strict=True):
        player = senses[row]
        _draw_both(full, zoomed, objects_of(player), player["side"], player["team"])
    return views


def _draw_both(full: Image, zoomed: Image, objects: Percept, side: int, team: bytes) -> None:
    teams = objects["team"]
    roles = _roles(objects, teams == team, teams == b"", (_LEFT_GOAL, _RIGHT_GOAL)[side])
    _draw(full, FULL, objects, roles)
    _draw(zoomed, ZOOMED, objects, roles)


@kernel()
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


@kernel()
def _draw(image: Image, camera: Camera, objects: Percept, roles: NDArray[np.int64]) -> None:
    draw_disc(image, SIZE / 2, camera.player_row, camera.radii[TEAMMATE], COLOURS[LINE])
    for role in range(len(COLOURS)):
        radius, colour = camera.radii[role], COLOURS[role]
        for index, seen in enumerate(objects):
            if roles[index] != role:
                continue
            bearing = math.radians(float(seen.direction))
            distance = _BEYOND_THE_PITCH if math.isnan(seen.distance) else float(seen.distance)
            reach = distance * camera.pixels_per_metre
            if role == LINE:  # Told by where the line of sight meets it, and at what angle.
                draw_line(image, camera.player_row - reach, bearing, radius, colour)
            else:
                x, y = _place(camera, reach, bearing)
                draw_disc(image, x, y, radius + RIM, GRASS)
                draw_disc(image, x, y, radius, colour)


@register_jitable
def _place(camera: Camera, reach: float, bearing: float) -> tuple[float, float]:
    right, up = reach * math.sin(bearing), reach * math.cos(bearing)
    overshoot = 1.0
    if camera.shows_all:
        across = abs(right) / (SIZE / 2 - _EDGE_MARGIN)
        overshoot = max(1.0, across, up / (camera.player_row - _EDGE_MARGIN))
    return SIZE / 2 + right / overshoot, camera.player_row - up / overshoot
