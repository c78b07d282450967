"""The peer of `render_views`: the same two pictures, by cv2.circle and cv2.line."""

import math

import cv2
import numpy as np

from robocup_bridge import See
from robocup_bridge.percept import LANDMARKS, Kind
from robocup_bridge.pictures import views

SHIFT = 4  # OpenCV takes fractions of a pixel as fixed-point numbers.
EMPTY_VIEWS = np.full((2, views.SIZE, views.SIZE, 3), views.GRASS, np.uint8)


def role_of(kind: int, landmark: int, team: bytes) -> int:
    if kind == Kind.PLAYER:
        return {b"": views.STRANGER, b"Left": views.TEAMMATE}.get(team, views.OPPONENT)
    if kind == Kind.GOAL and landmark >= 0:
        return views.OWN_GOAL if LANDMARKS[landmark] == "g l" else views.OPPOSING_GOAL
    return {Kind.BALL: views.BALL, Kind.LINE: views.LINE}.get(kind, views.FLAG)


def render_with_opencv(see: See) -> np.ndarray:
    """Draw the views of a player of the team Left."""

    def at(x: float, y: float) -> tuple[int, int]:
        return round((x - 0.5) * 2**SHIFT), round((y - 0.5) * 2**SHIFT)

    rows = see.objects[["kind", "landmark", "team", "distance", "direction"]].tolist()
    shown = sorted((role_of(*row[:3]), row[3], math.radians(row[4])) for row in rows)
    images, middle, smooth = EMPTY_VIEWS.copy(), views.SIZE / 2, (cv2.LINE_AA, SHIFT)
    for image, (scale, foot, shows_all, radii) in zip(
        images, (views.FULL, views.ZOOMED), strict=True
    ):
        size = round(radii[views.TEAMMATE] * 2**SHIFT)
        cv2.circle(image, at(middle, foot), size, views.COLOURS[views.LINE], -1, *smooth)
        for role, distance, bearing in shown:
            reach, colour, radius = distance * scale, views.COLOURS[role], radii[role]
            sine, cosine = math.sin(bearing), math.cos(bearing)
            if role == views.LINE:
                ends = (at(middle + far * sine, foot - reach - far * cosine) for far in (-4e3, 4e3))
                cv2.line(image, *ends, colour, max(1, round(2 * radius)), *smooth)
                continue
            if shows_all:
                reach /= max(1.0, abs(reach * sine) / (middle - 5), reach * cosine / (foot - 5))
            elif reach > views.SIZE:
                continue
            centre = at(middle + reach * sine, foot - reach * cosine)
            cv2.circle(image, centre, round((radius + 1) * 2**SHIFT), views.GRASS, -1, *smooth)
            cv2.circle(image, centre, round(radius * 2**SHIFT), colour, -1, *smooth)
    return images
