"""`fullstate`: the true state of the pitch, for servers that are set to tell it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from robocup_bridge.percept import Side
from robocup_bridge.protocol.body import Arm, Polar, View
from robocup_bridge.protocol.message import Message, one_of
from robocup_bridge.protocol.sexpr import Node, Text, group, integer, number, tagged, word


class Motion(NamedTuple):
    """Metres, and metres a cycle. The same for both sides: +x is right and +y is down."""

    x: float
    y: float
    vx: float
    vy: float


class PlayerState(NamedTuple):
    side: Side
    number: int
    goalie: bool
    player_type: int | None  # Not told of a goalie before protocol 14.
    motion: Motion
    body_angle: float
    neck_angle: float
    pointing: Polar | None  # Its direction alone is in radians.
    focus_point: Polar | None
    stamina: tuple[float, ...]  # Level, effort, recovery and, from protocol 13, capacity.
    marks: tuple[str, ...]  # k kicking, t tackling, f fouled, y and r for cards.

    @classmethod
    def read(cls, name: Node, *nodes: Node) -> Self:
        side, shirt, *traits = tagged("p", name)
        types = [integer(trait) for trait in traits if trait != "g"]
        atoms = [node for node in nodes if isinstance(node, str)]
        x, y, vx, vy, body, neck, *pointing = (number(a) for a in atoms if not a.isalpha())
        parts = {word(node[0]): node[1:] for node in nodes if isinstance(node, list)}
        return cls(
            side=one_of(Side, side),
            number=integer(shirt),
            goalie="g" in traits,
            player_type=types[0] if types else None,
            motion=Motion(x, y, vx, vy),
            body_angle=body,
            neck_angle=neck,
            pointing=Polar(*pointing) if pointing else None,
            focus_point=Polar.read(*parts["focus_point"]) if "focus_point" in parts else None,
            stamina=tuple(map(number, parts["stamina"])),
            marks=tuple(word(atom) for atom in atoms if atom.isalpha()),
        )

    def write(self) -> Text:
        return group(
            group("p", self.side, self.number, "g" if self.goalie else None, self.player_type),
            *self.motion,
            self.body_angle,
            self.neck_angle,
            *(self.pointing or ()),
            group("focus_point", *self.focus_point) if self.focus_point else None,
            group("stamina", *self.stamina),
            *self.marks,
        )


@dataclass(frozen=True)
class FullState(Message):
    head = "fullstate"
    time: int
    play_mode: str
    view: View
    counts: tuple[int, ...]  # In the order of `SenseBody.counts`.
    arm: Arm
    score: tuple[int, int]  # Ours, theirs.
    ball: Motion
    players: tuple[PlayerState, ...]

    @classmethod
    def read(cls, arguments: list[Node]) -> Self:
        time, mode, view, counts, arm, score, (_, *ball), *players = arguments
        ours, theirs = tagged("score", score)
        return cls(
            time=integer(time),
            play_mode=word(*tagged("pmode", mode)),
            view=View.read(*tagged("vmode", view)),
            counts=tuple(map(integer, tagged("count", counts))),
            arm=Arm.read(*tagged("arm", arm)),
            score=(integer(ours), integer(theirs)),
            ball=Motion(*map(number, ball)),
            players=tuple(PlayerState.read(*player) for player in players),
        )

    def write(self, version: int) -> Text:
        return group(
            self.head,
            self.time,
            group("pmode", self.play_mode),
            group("vmode", *self.view),
            group("count", *self.counts),
            self.arm.write(),
            group("score", *self.score),
            group(group("b"), *self.ball),
            *(player.write() for player in self.players),
        )
