"""`sense_body`: what a player feels of itself, once a cycle."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self

from robocup_bridge.protocol import sexpr
from robocup_bridge.protocol.commands import ViewQuality, ViewWidth
from robocup_bridge.protocol.message import Message, one_of
from robocup_bridge.protocol.scanning import LARGEST
from robocup_bridge.protocol.sexpr import Node, Text, group, integer, number, tagged, word

COLLISIONS_VERSION, CAPACITY_VERSION = 12, 13  # Players are told of these from here on.

_WHOLE = re.compile(rb"\(sense_body (\d{1,9})( .{1,2000})\)", re.DOTALL)


class View(NamedTuple):
    quality: ViewQuality
    width: ViewWidth

    @classmethod
    def read(cls, quality: Node, width: Node) -> Self:
        return cls(one_of(ViewQuality, quality), one_of(ViewWidth, width))


class Stamina(NamedTuple):
    level: float
    effort: float
    capacity: float | None = None


class Polar(NamedTuple):
    magnitude: float
    direction: float | None = None

    @classmethod
    def read(cls, *nodes: Node) -> Self:
        return cls(*map(_measure, nodes))


class Arm(NamedTuple):
    movable_in: int
    expires_in: int
    target: Polar
    uses: int

    @classmethod
    def read(cls, movable: Node, expires: Node, target: Node, count: Node) -> Self:
        return cls(
            integer(*tagged("movable", movable)),
            integer(*tagged("expires", expires)),
            Polar.read(*tagged("target", target)),
            integer(*tagged("count", count)),
        )

    def write(self) -> Text:
        timers = group("movable", self.movable_in), group("expires", self.expires_in)
        return group("arm", *timers, group("target", *self.target), group("count", self.uses))


class Attention(NamedTuple):
    side: str  # "l", "r" or "none".
    number: int | None
    uses: int

    @classmethod
    def read(cls, target: Node, count: Node) -> Self:
        side, *shirt = tagged("target", target)
        return cls(word(side), integer(*shirt) if shirt else None, integer(*tagged("count", count)))

    def write(self) -> Text:
        return group("focus", group("target", self.side, self.number), group("count", self.uses))


class Tackling(NamedTuple):
    expires_in: int
    uses: int

    @classmethod
    def read(cls, expires: Node, count: Node) -> Self:
        return cls(integer(*tagged("expires", expires)), integer(*tagged("count", count)))

    def write(self) -> Text:
        return group("tackle", group("expires", self.expires_in), group("count", self.uses))


class Foul(NamedTuple):
    charged_for: int
    card: str

    @classmethod
    def read(cls, charged: Node, card: Node) -> Self:
        return cls(integer(*tagged("charged", charged)), word(*tagged("card", card)))

    def write(self) -> Text:
        return group("foul", group("charged", self.charged_for), group("card", self.card))


@dataclass  # A frozen one takes five times as long to make, and a match has 150,000.
class SenseBody(Message):
    """Timers count cycles. A field is None where the protocol version lacks it."""

    head = "sense_body"
    time: int
    view: View
    stamina: Stamina
    speed: Polar
    head_angle: float | None
    arm: Arm | None
    attention: Attention | None
    tackling: Tackling | None
    collisions: tuple[str, ...] | None
    foul: Foul | None
    focus_point: Polar | None
    counts: dict[str, int]  # How often the server has obeyed each command.

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Most parts are the same from cycle to cycle, so they come from a cache."""
        whole = _WHOLE.fullmatch(data)
        parts = dict(map(_read_part, sexpr.split(whole[2]))) if whole else {}
        fields: list[Any] = [parts.pop(name, None) for name in _READERS]
        if not whole or None in fields[:3]:
            raise ValueError("expected (sense_body TIME (view_mode ...) (stamina ...) (speed ...))")
        fields.append(parts)  # The rest are counts.
        return cls(int(whole[1]), *fields)

    def write(self, version: int) -> Text:
        return group(
            self.head,
            self.time,
            group("view_mode", *self.view),
            group("stamina", *self.stamina),
            group("speed", *self.speed),
            None if self.head_angle is None else group("head_angle", self.head_angle),
            *(group(name, count) for name, count in self.counts.items()),
            *(part.write() for part in (self.arm, self.attention, self.tackling) if part),
            None if self.collisions is None else _write_collisions(self.collisions),
            self.foul.write() if self.foul else None,
            group("focus_point", *self.focus_point) if self.focus_point else None,
        )


def _measure(node: Node) -> float:
    if abs(value := number(node)) < LARGEST:
        return value
    raise ValueError(f"no body feels {value:g} of anything")


def _read_collisions(*nodes: Node) -> tuple[str, ...]:
    return tuple(word(*node) for node in nodes if node != "none")


def _write_collisions(collisions: tuple[str, ...]) -> Text:
    return group("collision", *map(group, collisions)) if collisions else group("collision", "none")


_READERS: dict[str, Callable[..., Any]] = {  # In the order of the fields.
    "view_mode": View.read,
    "stamina": lambda *nodes: Stamina(*map(_measure, nodes)),
    "speed": Polar.read,
    "head_angle": _measure,
    "arm": Arm.read,
    "focus": Attention.read,
    "tackle": Tackling.read,
    "collision": _read_collisions,
    "foul": Foul.read,
    "focus_point": Polar.read,
}


@lru_cache(maxsize=4096)
def _read_part(text: bytes) -> tuple[str, Any]:
    try:
        (node,) = sexpr.read(text.decode("latin-1"))
        name = word(node[0])
        values = tagged(name, node)
        return name, _READERS[name](*values) if name in _READERS else integer(*values)
    except (TypeError, LookupError):
        raise ValueError(f"{text[:40]!r} does not fit") from None
