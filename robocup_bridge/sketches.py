"""A recollection as four small pictures, from above, and the player's own state as numbers.

A policy knows only the drawing that it learned from: `views.VIEWS_VERSION` covers this one too.
"""

import math

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from playsense_jit import kernel
from robocup_bridge.actions import VIEW_WIDTHS, Verb
from robocup_bridge.game.pitch import HALF_LENGTH, HALF_WIDTH
from robocup_bridge.game.play_modes import Mode
from robocup_bridge.game.vectors import capped, length, polar, resized
from robocup_bridge.memory.recollection import LONG_AGO, SECTORS, Recollections
from robocup_bridge.percept import MAX_PLAYERS, Record
from robocup_bridge.pictures import views
from robocup_bridge.pictures.brush import Image, draw_disc
from robocup_bridge.simulator.rules import BALL_DECAY, MAXNECKANG, STAMINA_MAX, TACKLE_CYCLES

SKETCH_SIZE = 96
SKETCH_NAMES = ("near", "around", "ball", "pitch")

_MODES = [mode.name.lower() for mode in Mode if mode <= Mode.CATCH_FAULT]
_LOOKS = 8
POISE_FEATURES = (
    *("x", "y", "facing_x", "facing_y", "speed_ahead", "speed_right", "neck", "stamina", "effort"),
    *("goalie", "tackling", "kicked", "new_view", "view_age"),
    *("ball_fresh", "ball_age", "ball_missed", "mode_is_ours", "mode_age"),
    *VIEW_WIDTHS,
    *_MODES,
    *(f"number_{number}" for number in range(1, MAX_PLAYERS + 1)),
    *(f"looked_{look * 360 // _LOOKS}" for look in range(_LOOKS)),
)
"""What a player knows of itself. None tells where anything else is."""

_WIDTHS_AT, _MODES_AT, _NUMBERS_AT, _LOOKS_AT = map(
    POISE_FEATURES.index, ("narrow", "play_on", "number_1", "looked_0")
)
_SELF, _BALL, _OURS, _THEIRS, _OWN_GOAL, _THEIR_GOAL = (
    views.COLOURS[role]
    for role in (
        *(views.FLAG, views.BALL, views.TEAMMATE, views.OPPONENT),
        *(views.OWN_GOAL, views.OPPOSING_GOAL),
    )
)
_ROLLED = views.COLOURS[views.STRANGER]
_SMALL, _LARGE = 2.2, 4.5  # Pixels. A large disc shows round a small one that lies on it.
_REACH, _RIM_RADIUS = 39.0, 45.5  # Pixels from the centre. Only the goals' bearings are on the rim.
_ROLL = sum(BALL_DECAY**cycle for cycle in range(8))  # Of a ball's speed, in eight cycles.
_BLANK = np.full((len(SKETCH_NAMES), 1, SKETCH_SIZE, SKETCH_SIZE, 3), views.GRASS, np.uint8)

_Lens = tuple[complex, complex]  # The point in the middle, and what turns and scales the rest.


def sketch(recollections: Recollections) -> Image:
    """The pictures in `SKETCH_NAMES`, as uint8 (4, rows, 96, 96, 3)."""
    pictures = _BLANK.repeat(len(recollections), axis=1)
    _sketch(recollections, *pictures)
    return pictures


@kernel()
def describe_poise(recollections: Recollections) -> NDArray[np.float32]:
    """The `POISE_FEATURES`, (rows, features)."""
    numbers = np.zeros((len(recollections), _LOOKS_AT + _LOOKS), np.float32)
    for row, mind in enumerate(recollections):
        _describe_one(mind, numbers[row])
    return numbers


@kernel()
def _sketch(
    recollections: Recollections, near: Image, around: Image, by_ball: Image, pitch: Image
) -> None:
    for row, mind in enumerate(recollections):
        me, ahead = mind.belief.position, polar(1.0, -mind.belief.facing)
        ball = me + mind.belief.ball
        rolled = ball + _ROLL * mind.belief.ball_velocity
        knows_ball = mind.ball_freshness > 0

        lens = me, 12.0 * ahead
        _players(near[row], lens, mind)
        if knows_ball and not mind.ball_missed:
            _mark(near[row], lens, ball, _SMALL, _BALL)

        lens = me, 1.3 * ahead
        _players(around[row], lens, mind)
        if knows_ball:
            _mark(around[row], lens, rolled, _LARGE, _ROLLED)
            _mark(around[row], lens, ball, _SMALL, _BALL)
        for end, colour in ((-HALF_LENGTH, _OWN_GOAL), (HALF_LENGTH, _THEIR_GOAL)):
            _disc(around[row], resized((end - me) * ahead, _RIM_RADIUS), _SMALL, colour)

        lens = ball, 2.0 * ahead
        if knows_ball:
            halfway = (ball + rolled) / 2
            _nearest(by_ball[row], lens, mind, halfway, False, _THEIRS)
            if length(me - halfway) < _nearest(by_ball[row], lens, mind, halfway, True, _OURS):
                _mark(by_ball[row], lens, me, _LARGE, _SELF)
            _mark(by_ball[row], lens, rolled, _SMALL, _ROLLED)

        lens = 0j, 0.65 + 0j
        _players(pitch[row], lens, mind)
        if knows_ball:
            _mark(pitch[row], lens, ball, _SMALL, _BALL)


@register_jitable
def _disc(image: Image, place: complex, size: float, colour: tuple[int, ...]) -> None:
    x, y = SKETCH_SIZE / 2 + place.imag, SKETCH_SIZE / 2 - place.real
    draw_disc(image, x, y, size + views.RIM, views.GRASS)
    draw_disc(image, x, y, size, colour)


@register_jitable
def _mark(image: Image, lens: _Lens, point: complex, size: float, colour: tuple[int, ...]) -> None:
    """What is out of reach is drawn as far out as can be, on its bearing."""
    _disc(image, capped((point - lens[0]) * lens[1], _REACH), size, colour)


@register_jitable
def _players(image: Image, lens: _Lens, mind: Record) -> None:
    for other in mind.others:
        if other.freshness and length((other.position - lens[0]) * lens[1]) < _REACH:
            _mark(image, lens, other.position, _SMALL, _OURS if other.ours else _THEIRS)


@register_jitable
def _nearest(
    image: Image, lens: _Lens, mind: Record, point: complex, ours: bool, colour: tuple[int, ...]
) -> float:
    """Draw the player of one team who is nearest to a point, and return how near that is."""
    nearest, least = 0j, math.inf
    for other in mind.others:
        if other.freshness and other.ours == ours and length(other.position - point) < least:
            nearest, least = other.position, length(other.position - point)
    if least < math.inf:
        _mark(image, lens, nearest, _LARGE, colour)
    return least


@register_jitable
def _describe_one(mind: Record, numbers: NDArray[np.float32]) -> None:
    place, facing = mind.belief.position, polar(1.0, mind.belief.facing)
    ball_age = LONG_AGO - mind.ball_freshness
    plain = (
        *(place.real / HALF_LENGTH, place.imag / HALF_WIDTH, facing.real, facing.imag),
        *(2.0 * mind.velocity.real, 2.0 * mind.velocity.imag, mind.neck / MAXNECKANG),
        *(mind.stamina / STAMINA_MAX, 1.0 * mind.effort, 1.0 * mind.goalie),
        *(mind.tackling / TACKLE_CYCLES, 1.0 * (mind.previous_verb == Verb.KICK.value)),
        *(1.0 * (mind.view_age == 0), min(mind.view_age / 2, 1.0)),
        *(0.6**ball_age, ball_age / LONG_AGO, 1.0 * mind.ball_missed),
        *(1.0 * mind.mode_is_ours, min(mind.mode_cycles / 50, 1.0)),
    )
    for index, value in enumerate(plain):
        numbers[index] = value
    numbers[_WIDTHS_AT + mind.view_width] = 1.0
    numbers[_MODES_AT + min(mind.mode, Mode.CATCH_FAULT.value)] = 1.0
    if 1 <= mind.number <= MAX_PLAYERS:
        numbers[_NUMBERS_AT + mind.number - 1] = 1.0
    for look in range(_LOOKS):
        sector = round((mind.belief.facing / 360 + look / _LOOKS) * SECTORS) % SECTORS
        numbers[_LOOKS_AT + look] = 0.8 ** (LONG_AGO - mind.looked[sector])
