"""What the server tells the players in one cycle, as datagrams."""

from functools import cache
from typing import Any, NamedTuple

from robocup_bridge.actions import VIEW_WIDTHS
from robocup_bridge.game.percept import MAX_PLAYERS
from robocup_bridge.game.play_modes import Mode, spell_call
from robocup_bridge.protocol import body, encode
from robocup_bridge.protocol.replies import Hear, PlayerTypeChanged
from robocup_bridge.protocol.see import See
from robocup_bridge.simulator import Simulator
from robocup_bridge.simulator.state import COLLISIONS, COUNTED

TYPES_VERSION = 7  # From here on, players are told of heterogeneous types.

_FELT = ["time", "stamina", "effort", "speed", "speed_direction", "neck", "tackling", "seen"]
_TRUE = ["present", "protocol", "view_width", "low_quality", "capacity", "collisions", "views_due"]
_COUNTS_SINCE = {"turn_neck": 5, "catch": 7, "move": 7, "change_view": 7}  # Protocol versions.


class Report(NamedTuple):
    ms: float  # Into the cycle.
    player: int  # Its index in the match: the left team's come first.
    datagram: bytes


def report_cycle(simulator: Simulator) -> list[Report]:
    """The first match's calls, `sense_body` and `see` messages, in the order of their sending."""
    match, senses = simulator.matches[0], simulator.senses[:, 0]
    players, objects = match["players"], senses["objects"]
    felt, counts = senses[_FELT].tolist(), players["counts"].tolist()
    calls = match["calls"][: match["calls_made"]].tolist()
    heard = [encode(Hear(time, "referee", _words(*call))) for time, *call in calls]
    types_are_new = any(call[:2] == (0, Mode.KICK_OFF) for call in calls)

    reports, views = [], []
    for index, (present, version, *true, views_due) in enumerate(players[_TRUE].tolist()):
        if not present:
            continue
        side, seat = divmod(index, MAX_PLAYERS)
        *feelings, seen = felt[side][seat]
        if types_are_new and version >= TYPES_VERSION:
            reports += [Report(0.0, index, news) for news in _new_types(players, side)]
        reports += [Report(0.0, index, call) for call in heard]
        reports.append(Report(0.0, index, _sense_body(version, feelings, counts[index], *true)))
        if views_due:
            see = encode(See(feelings[0], objects[side, seat, :seen]), int(version))
            times = players["view_ms"][index, :views_due].tolist()
            views += [Report(ms, index, see) for ms in times]
    return reports + sorted(views)


def _words(mode: int, side: int, goals: int) -> str:
    return spell_call(mode, side) + (f"_{goals}" if mode == Mode.GOAL else "")


def _new_types(players: Any, side: int) -> list[bytes]:
    return [
        encode(PlayerTypeChanged(number, type_id if its_side == side else None))
        for present, its_side, number, type_id in players[
            ["present", "side", "number", "type_id"]
        ].tolist()
        if present and type_id
    ]


def _sense_body(
    version: float,
    feelings: list[float],
    counts: list[int],
    width: int,
    low_quality: bool,
    capacity: float,
    collisions: int,
) -> bytes:
    pattern = _body_pattern(version, width, low_quality, collisions)
    return pattern.format(*feelings, capacity, *counts).encode()


@cache
def _body_pattern(version: float, width: int, low_quality: bool, collisions: int) -> str:
    """A `sense_body` with format fields for its numbers, which is 20 times as quick to fill in."""

    def since(first_version: int, part: Any) -> Any:
        return part if version >= first_version else None

    time: Any = "{0}"
    numbers: list[Any] = [f"{{{field}:g}}" for field in range(1, 8)]
    stamina, effort, speed, heading, neck, tackling, capacity = numbers
    counts: dict[str, Any] = {
        name: f"{{{field}}}"
        for field, name in enumerate(COUNTED, 8)
        if version >= _COUNTS_SINCE.get(name, 0)
    }
    collided = tuple(name for bit, name in enumerate(COLLISIONS) if collisions >> bit & 1)
    message = body.SenseBody(
        time=time,
        view=body.View("low" if low_quality else "high", VIEW_WIDTHS[width]),
        stamina=body.Stamina(stamina, effort, since(body.CAPACITY_VERSION, capacity)),
        speed=body.Polar(speed, since(6, heading)),
        head_angle=since(5, neck),
        arm=since(8, body.Arm(0, 0, body.Polar(0, 0), 0)),
        attention=since(8, body.Attention("none", None, 0)),
        tackling=since(8, body.Tackling(tackling, 0)),
        collisions=since(body.COLLISIONS_VERSION, collided),
        foul=since(14, body.Foul(0, "none")),
        focus_point=since(18, body.Polar(0, 0)),
        counts=counts | ({"change_focus": 0} if version >= 18 else {}),
    )
    return encode(message).decode()
