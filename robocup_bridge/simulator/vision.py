"""What a player sees: the objects in its view cone, quantised, with less told of far ones."""

import math

import numpy as np
from numba.extending import register_jitable

from robocup_bridge.game import pitch
from robocup_bridge.game.vectors import bearing, length, length_squared, polar, wrap
from robocup_bridge.percept import NO_LANDMARK, SEEN_OBJECT, Activity, Kind, Percept, Record
from robocup_bridge.simulator.chance import uniform
from robocup_bridge.simulator.rules import QUANTIZE_STEP, QUANTIZE_STEP_L, VISIBLE_DISTANCE

VIEW_ANGLES = ((45.0, 90.0, 180.0), (60.0, 120.0, 180.0))  # By synch_see, then by width.

_DETAIL_FADES, _TEAM_FADES = 20.0, 40.0  # From here on, and fully 20 m further.
_FADING_METRES = 20.0
_FURTHEST = 2 * math.hypot(pitch.HALF_LENGTH, pitch.HALF_WIDTH)
_OUTER_FLAGS_VERSION, _BODIES_VERSION, _HEADS_VERSION = 4, 4, 5
_ROUNDING_VERSION, _KICKS_VERSION, _CLEAR_TEAMS_VERSION = 7, 13, 18
_INNER_FLAGS = list(pitch.FLAGS).index("f t 0")
_FLAG_KINDS = np.array([Kind.GOAL if name[0] == "g" else Kind.FLAG for name in pitch.FLAGS])
_LINE_MIDDLES = np.array(list(pitch.LINES.values()), np.complex128)
_NO_TEAM = np.zeros(1, SEEN_OBJECT["team"])


@register_jitable
def quantize(value: float, step: float) -> float:
    return float(np.rint(value * (1.0 / step)) * step)


@register_jitable
def look(match: Record, me: Record, objects: Percept) -> int:
    """Fill in what a player sees, in the server's order, and return how many rows that is."""
    inward = polar(1.0, -me.body - me.neck)  # It turns the pitch so that the gaze is along x.
    cone = math.cos(math.radians(VIEW_ANGLES[int(me.synch_see)][me.view_width] / 2)) ** 2
    count = 0

    outer_flags = me.protocol >= _OUTER_FLAGS_VERSION
    for flag in range(len(_FLAG_KINDS) if outer_flags else _INNER_FLAGS):
        place = (pitch.FLAG_POSITIONS[flag] - me.position) * inward
        if _is_sensed(place, cone):
            seen, count = objects[count], count + 1
            if _locate(seen, _FLAG_KINDS[flag], me, place, cone, QUANTIZE_STEP_L):
                seen.landmark = flag
                if _is_clear(match, seen, _DETAIL_FADES):
                    _tell_motion(seen, place, -me.velocity * inward)

    place = (match.ball.position - me.position) * inward
    if _is_sensed(place, cone):
        seen, count = objects[count], count + 1
        in_view = _locate(seen, Kind.BALL.value, me, place, cone, QUANTIZE_STEP)
        if in_view and _is_clear(match, seen, _DETAIL_FADES):
            _tell_motion(seen, place, (match.ball.velocity - me.velocity) * inward)

    for other in match.players:
        place = (other.position - me.position) * inward
        if other.present and other.index != me.index and _is_sensed(place, cone):
            seen, count = objects[count], count + 1
            if _locate(seen, Kind.PLAYER.value, me, place, cone, QUANTIZE_STEP):
                _describe_player(match, seen, me, other, place, inward)

    for line in range(len(_LINE_MIDDLES)):
        count += _see_line(objects[count], line, me, inward.conjugate())
    if me.low_quality:
        for row in range(count):
            _keep_only_direction(objects[row])
    return count


@register_jitable
def _is_in_view(place: complex, cone: float) -> bool:
    reach = length_squared(place)
    return place.real > 0.0 and place.real * place.real > cone * reach and reach < _FURTHEST**2


@register_jitable
def _is_sensed(place: complex, cone: float) -> bool:
    return _is_in_view(place, cone) or length_squared(place) <= VISIBLE_DISTANCE**2


@register_jitable
def _is_clear(match: Record, seen: Record, fades_from: float) -> bool:
    fading = (seen.distance - fades_from) / _FADING_METRES
    return bool(fading <= 0.0 or (fading < 1.0 and fading <= uniform(match, 0.0, 1.0)))


@register_jitable
def _whole_degrees(me: Record, angle: float) -> float:
    return float(np.rint(angle) if me.protocol >= _ROUNDING_VERSION else np.trunc(angle)) + 0.0


@register_jitable
def _rough_distance(distance: float, step: float) -> float:
    return quantize(math.exp(quantize(math.log(distance + 1e-10), step)), 0.1)


@register_jitable
def _locate(seen: Record, kind: int, me: Record, place: complex, cone: float, step: float) -> bool:
    """Begin a row with where the object is. False if it is only sensed, and no more is told."""
    _begin(seen, kind, _rough_distance(length(place), step), _whole_degrees(me, bearing(place)))
    seen.in_view = _is_in_view(place, cone)
    return bool(seen.in_view)


@register_jitable
def _begin(seen: Record, kind: int, distance: float, direction: float) -> None:
    seen.kind, seen.landmark, seen.in_view, seen.team = kind, NO_LANDMARK, True, _NO_TEAM[0]
    seen.number, seen.goalie, seen.activity = 0, False, Activity.NONE.value
    _keep_only_direction(seen)
    seen.distance, seen.direction = distance, direction


@register_jitable
def _keep_only_direction(seen: Record) -> None:
    seen.distance = seen.distance_change = seen.direction_change = math.nan
    seen.body_direction = seen.head_direction = seen.pointing_direction = math.nan


@register_jitable
def _tell_motion(seen: Record, place: complex, velocity: complex) -> None:
    rates = velocity * place.conjugate() * (1.0 / length_squared(place))
    seen.distance_change = seen.distance * quantize(rates.real, 0.02)
    seen.direction_change = quantize(math.degrees(rates.imag), 0.1)


@register_jitable
def _describe_player(
    match: Record, seen: Record, me: Record, other: Record, place: complex, inward: complex
) -> None:
    if me.protocol < _CLEAR_TEAMS_VERSION and not _is_clear(match, seen, _TEAM_FADES):
        return
    seen.team = other.team
    if other.kicking and me.protocol >= _KICKS_VERSION and not me.low_quality:
        seen.activity = Activity.KICKING.value
    if not _is_clear(match, seen, _DETAIL_FADES):
        return
    seen.number, seen.goalie = other.number, other.goalie
    _tell_motion(seen, place, (other.velocity - me.velocity) * inward)
    facing = other.body - me.body - me.neck
    if me.protocol >= _BODIES_VERSION:
        seen.body_direction = _whole_degrees(me, wrap(facing))
    if me.protocol >= _HEADS_VERSION:
        seen.head_direction = _whole_degrees(me, wrap(facing + other.neck))


@register_jitable
def _see_line(seen: Record, line: int, me: Record, gaze: complex) -> bool:
    """A line is seen where the gaze crosses it, and its direction is that along which it runs."""
    middle = _LINE_MIDDLES[line]
    across = middle.conjugate() * (1.0 / length(middle))  # It turns the line upright.
    offset, sight = (middle - me.position) * across, gaze * across
    if offset.real * sight.real <= 0.0:
        return False
    distance = offset.real / sight.real
    reach = pitch.HALF_WIDTH if middle.imag == 0.0 else pitch.HALF_LENGTH
    if abs(distance * sight.imag - offset.imag) > reach:
        return False
    normal = math.degrees(math.atan(-sight.imag / sight.real))
    direction = _whole_degrees(me, normal - 90.0 if normal > 0.0 else normal + 90.0)
    _begin(seen, Kind.LINE.value, _rough_distance(distance, QUANTIZE_STEP_L), direction)
    seen.landmark = len(_FLAG_KINDS) + line
    return True
