"""`see`: the objects in a player's view. The one message that is read at every decision."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from robocup_bridge.percept import (
    LANDMARKS,
    MEASURES,
    NO_LANDMARK,
    SEEN_OBJECT,
    Kind,
    Percept,
)
from robocup_bridge.protocol.message import QUOTES_VERSION, Message
from robocup_bridge.protocol.scanning import FAILED
from robocup_bridge.protocol.see_printer import OBJECT_BYTES, PRINTED, print_see
from robocup_bridge.protocol.see_scanner import scan_measures
from robocup_bridge.protocol.sexpr import Text, integer, word

_TIME = re.compile(rb"\(see (\d{1,9})")
_NAME = re.compile(rb"\(\(([^)]{0,64})")
_PLAYER = re.compile(r'(?:"?([^ "]{1,32})"?(?: ([1-9][0-9]?)( goalie)?)?)?')
_KINDS = {name: kind for kind in Kind for name in (kind.name.lower(), kind.name[0].lower())}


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
        out = np.empty(OBJECT_BYTES * (len(self.objects) + 1), np.uint8)
        objects = np.ascontiguousarray(self.objects, SEEN_OBJECT).view(PRINTED)
        if (end := print_see(out, 0, integer(str(self.time)), objects, int(version))) == FAILED:
            raise ValueError("it holds an object that no player can see")
        return Text(out[:end].tobytes().decode())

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
