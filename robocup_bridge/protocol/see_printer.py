"""Writes a `see` message straight from its objects."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playsense_jit import allocation_free
from robocup_bridge.percept import LANDMARKS, MEASURES, NO_LANDMARK, SEEN_OBJECT, Kind, Record
from robocup_bridge.protocol.message import QUOTES_VERSION, SHORT_NAMES_VERSION
from robocup_bridge.protocol.printing import (
    NUMBER_BYTES,
    Bytes,
    as_table,
    put,
    put_number,
    put_text,
)
from robocup_bridge.protocol.scanning import FAILED, LARGEST

_FIELDS: Any = SEEN_OBJECT.fields
_LAYOUT: Any = {name: field for name, field in _FIELDS.items() if name not in MEASURES} | {
    "team": ((np.uint8, SEEN_OBJECT["team"].itemsize), _FIELDS["team"][1]),
    "measures": ((np.float32, len(MEASURES)), _FIELDS[MEASURES[0]][1]),
}
PRINTED = np.dtype(_LAYOUT)
"""A view of `SEEN_OBJECT` in which a kernel can loop over a team's letters and the measures."""

OBJECT_BYTES = 64 + len(MEASURES) * (NUMBER_BYTES + 1)  # The most that one takes.

_OPEN, _CLOSE, _SPACE, _QUOTE, _LAST_LETTER = b'() "~'
_HEAD, _GOALIE = as_table(["(see ", " goalie"])
_NOUNS = as_table(  # By shortness, then by whether it is in view, then by kind.
    [
        spell(kind.name[:letters])
        for letters in (None, 1)
        for spell in (str.capitalize, str.lower)
        for kind in Kind
    ]
)
_KINDS = len(Kind)
_PLACES = as_table([name[1:] for name in LANDMARKS])
_MARKS = as_table(["", " k", " t", " f"])  # By activity.


@allocation_free
def print_see(out: Bytes, at: int, time: int, objects: NDArray[np.void], version: int) -> int:
    """Write `PRINTED` objects at `at`, and return where they end, or FAILED if one is unsound."""
    at = put_number(out, put_text(out, at, _HEAD), float(time))
    for seen in objects:
        if not _is_sound(seen):
            return FAILED
        at = put(out, put(out, put(out, at, _SPACE), _OPEN), _OPEN)
        at = put(out, _put_name(out, at, seen, version), _CLOSE)
        for measure in seen.measures:
            if not math.isnan(measure):
                at = put_number(out, put(out, at, _SPACE), np.float64(measure))
        at = put(out, put_text(out, at, _MARKS[seen.activity]), _CLOSE)
    return put(out, at, _CLOSE)


@allocation_free
def _is_sound(seen: Record) -> bool:
    for letter in seen.team:
        if letter == 0:
            break
        if not _SPACE < letter <= _LAST_LETTER or letter in (_OPEN, _CLOSE, _QUOTE):
            return False
    for measure in seen.measures:
        if abs(measure) > LARGEST:
            return False
    is_known = seen.kind < _KINDS and seen.activity < len(_MARKS)
    return bool(is_known and NO_LANDMARK <= seen.landmark < len(_PLACES))


@allocation_free
def _put_name(out: Bytes, at: int, seen: Record, version: int) -> int:
    spelling = 2 * (version >= SHORT_NAMES_VERSION) + seen.in_view
    at = put_text(out, at, _NOUNS[spelling * _KINDS + seen.kind])
    if seen.landmark != NO_LANDMARK:
        return put_text(out, at, _PLACES[seen.landmark])
    if seen.team[0]:
        at = put(out, at, _SPACE)
        if version >= QUOTES_VERSION:
            at = put(out, put_text(out, put(out, at, _QUOTE), seen.team), _QUOTE)
        else:
            at = put_text(out, at, seen.team)
        if seen.number:
            at = put_number(out, put(out, at, _SPACE), float(seen.number))
        if seen.goalie:
            at = put_text(out, at, _GOALIE)
    return at
