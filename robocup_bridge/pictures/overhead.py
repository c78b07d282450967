"""A simulated match from above, as a spectator sees it."""

from functools import cache

import numpy as np
from PIL import Image as Picture
from PIL import ImageDraw

from robocup_bridge.game import pitch
from robocup_bridge.game.vectors import polar
from robocup_bridge.pictures import views
from robocup_bridge.pictures.brush import Image, draw_disc

HEIGHT, WIDTH = 2 * views.SIZE, 752
SIDE_COLOURS = views.COLOURS[views.TEAMMATE], views.COLOURS[views.OPPONENT]

_PIXELS_PER_METRE = 6.5
_OVERSAMPLING = 3
_CHALK, _INK = (150, 185, 155), (10, 20, 15)
_PLAYER_RADIUS, _BALL_RADIUS = 6.0, 3.5  # Pixels: several times life size.
_GOAL_DEPTH = 2.44


def draw_pitch(match: np.void, ringed: int | None = None) -> Image:
    """RGB of shape (512, 752, 3). A dot shows each player's facing, and a ring marks one index."""
    image = _empty_pitch().copy()
    shown = match["players"][["index", "present", "side", "position", "body"]].tolist()
    for index, present, side, position, body in shown:
        if present:
            centre = _pixel(position)
            if index == ringed:
                _dot(image, centre, _PLAYER_RADIUS + 2.0, views.COLOURS[views.OPPOSING_GOAL])
            _dot(image, centre, _PLAYER_RADIUS, SIDE_COLOURS[side])
            _dot(image, centre + polar(_PLAYER_RADIUS - 2.5, body), 1.8, _INK)
    ball = _pixel(complex(match["ball"]["position"]))
    _dot(image, ball, _BALL_RADIUS + 1.0, _INK)
    _dot(image, ball, _BALL_RADIUS, views.COLOURS[views.BALL])
    return image


def _pixel(point: complex) -> complex:
    return complex(WIDTH, HEIGHT) / 2 + point * _PIXELS_PER_METRE


def _dot(image: Image, centre: complex, radius: float, colour: tuple[int, ...]) -> None:
    draw_disc(image, centre.real, centre.imag, radius, colour)


@cache
def _empty_pitch() -> Image:
    picture = Picture.new("RGB", (WIDTH * _OVERSAMPLING, HEIGHT * _OVERSAMPLING), views.GRASS)
    pen = ImageDraw.Draw(picture)

    def box(x: float, other_x: float, y: float) -> list[float]:
        corners = complex(min(x, other_x), -y), complex(max(x, other_x), y)
        return [_OVERSAMPLING * part for z in map(_pixel, corners) for part in (z.real, z.imag)]

    radius, end = pitch.CENTRE_CIRCLE, pitch.HALF_LENGTH
    pen.ellipse(box(-radius, radius, radius), outline=_CHALK, width=_OVERSAMPLING)
    for sign in (-1, 1):
        for x, y in (
            (0.0, pitch.HALF_WIDTH),
            (pitch.PENALTY_AREA_X, pitch.PENALTY_AREA_Y),
            (pitch.GOAL_AREA_X, pitch.GOAL_AREA_Y),
            (end + _GOAL_DEPTH, pitch.GOAL_Y),
        ):
            pen.rectangle(box(sign * x, sign * end, y), outline=_CHALK, width=_OVERSAMPLING)
    return np.asarray(picture.reduce(_OVERSAMPLING))
