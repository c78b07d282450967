"""`see`: the objects in a player's view. The one message that is read at every decision."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from robocup_bridge.game.percept import (
    LANDMARKS,
    MEASURES,
    NO_LANDMARK,
    SEEN_OBJECT,
    Activity,
    Kind,
    Percept,
)
from robocup_bridge.protocol.message import QUOTES_VERSION, SHORT_NAMES_VERSION, Message
from robocup_bridge.protocol.see_scanner import scan_measures
from robocup_bridge.protocol.sexpr import Text, group, word

_TIME = re.compile(rb"\(see (\d{1,9})")
_NAME = re.compile(rb"\(\(([^)]{0,64})")
_PLAYER = re.compile(r'(?:"?([^ "]{1,32})"?(?: ([0-9]{1,2})( goalie)?)?)?')
_KINDS = {name: kind for kind in Kind for name in (kind.name.lower(), kind.name[0].lower())}
_ACTIVITY_MARKS = dict(zip(Activity, (None, "k", "t", "f"), strict=True))
_ROW_BYTES = SEEN_OBJECT.itemsize
_NAME_BYTES = _ROW_BYTES - 4 * len(MEASURES)  # The measures end the row, as float32.


@dataclass(frozen=True, eq=False)
class See(Message):
    """`objects` has a row for each object, with the fields of `percept.SEEN_OBJECT`."""

    head = "see"
    time: int
    objects: Percept

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Names come from a cache of ready rows, and a kernel fills in the numbers."""
        if not (start := _TIME.match(data)):
            raise ValueError("expected (see TIME OBJECT...)")
        rows = bytearray().join(map(_named_row, _NAME.findall(data)))
        objects = np.frombuffer(rows, SEEN_OBJECT)
        if not scan_measures(data, start.end(), objects):
            raise ValueError("expected each object as ((NAME) NUMBER...)")
        return cls(int(start[1]), objects)

    def write(self, version: int) -> Text:
        """Each row's pattern comes from a cache, and one format operation fills in the numbers."""
        rows = self.objects.tobytes()
        shape, strides = (len(self.objects), len(MEASURES)), (_ROW_BYTES, 4)
        measures = np.ndarray(shape, np.float32, rows[_NAME_BYTES:], strides=strides)
        told = measures == measures  # NaN is not equal to itself.
        patterns = [
            _pattern(rows[start : start + _NAME_BYTES], numbers, version)
            for start, numbers in zip(
                range(0, len(rows), _ROW_BYTES), told.sum(axis=1).tolist(), strict=True
            )
        ]
        return Text(f"(see %d{''.join(patterns)})" % (self.time, *measures[told].tolist()))

    def __eq__(self, other: object) -> bool:
        # As text, because NaN marks what was not told and equals nothing.
        return isinstance(other, See) and self.write(QUOTES_VERSION) == other.write(QUOTES_VERSION)


@lru_cache(maxsize=1024)
def _named_row(name: bytes) -> bytes:
    noun, _, rest = name.decode("latin-1").partition(" ")
    kind = _KINDS.get(noun.lower())
    row = np.zeros(1, SEEN_OBJECT)
    row[list(MEASURES)] = math.nan
    row["landmark"] = NO_LANDMARK
    if kind is Kind.PLAYER and (player := _PLAYER.fullmatch(rest)):
        team, number, goalie = player.groups("")
        row["team"] = team and word(team)
        row["number"] = int(number or 0)
        row["goalie"] = bool(goalie)
    elif kind is not None and (landmark := f"{noun[0]} {rest}") in LANDMARKS:
        row["landmark"] = LANDMARKS.index(landmark)
    elif kind is None or rest:
        raise ValueError(f"no object is called {name!r}")
    row["kind"] = kind
    row["in_view"] = noun.islower()
    return row.tobytes()


@lru_cache(maxsize=4096)
def _pattern(name_bytes: bytes, numbers: int, version: int) -> str:
    (row,) = np.frombuffer(name_bytes.ljust(_ROW_BYTES), SEEN_OBJECT)
    name = Text(_write_name(row, version).replace("%", "%%"))
    return " " + group(name, *["%g"] * numbers, _ACTIVITY_MARKS[Activity(row["activity"])])


def _write_name(row: np.void, version: int) -> Text:
    noun = Kind(row["kind"]).name[: 1 if version >= SHORT_NAMES_VERSION else None]
    noun = noun.lower() if row["in_view"] else noun.capitalize()
    if row["landmark"] != NO_LANDMARK:
        return group(noun, *LANDMARKS[row["landmark"]].split()[1:])
    if not (team := row["team"].decode("latin-1")):
        return group(noun)
    team = Text(f'"{word(team)}"') if version >= QUOTES_VERSION else team
    return group(noun, team, int(row["number"]) or None, "goalie" if row["goalie"] else None)
