"""What the server tells the players in one cycle, as datagrams."""

from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playsense_jit import allocation_free
from robocup_bridge.actions import VIEW_WIDTHS
from robocup_bridge.errors import MatchError
from robocup_bridge.game.play_modes import Mode, spell_call
from robocup_bridge.percept import MAX_OBJECTS, MAX_PLAYERS, Record, Senses
from robocup_bridge.protocol import body, encode
from robocup_bridge.protocol.printing import Bytes, put, put_number
from robocup_bridge.protocol.replies import Hear, PlayerTypeChanged
from robocup_bridge.protocol.scanning import FAILED
from robocup_bridge.protocol.see_printer import OBJECT_BYTES, PRINTED, print_see
from robocup_bridge.protocol.sexpr import Text
from robocup_bridge.simulator import Simulator
from robocup_bridge.simulator.state import COLLISIONS, COUNTED

TYPES_VERSION = 7  # From here on, players are told of heterogeneous types.

_COUNTS_SINCE = {"turn_neck": 5, "catch": 7, "move": 7, "change_view": 7}  # Protocol versions.
_SHAPE = "present", "protocol", "view_width", "low_quality", "collisions"  # Of a `sense_body`.
_FEELINGS = 8  # The numbers in a `sense_body` that come before the counts.
_FIRST_BLANK = 128  # In a pattern, each byte from here on stands for one of its numbers.
_PARTING = ord("\n")  # Between datagrams.
_PLAYER_BYTES = 1000 + OBJECT_BYTES * MAX_OBJECTS  # For a `sense_body` and a `see`.


class Report(NamedTuple):
    ms: float  # Into the cycle.
    player: int  # Its index in the match: the left team's come first.
    datagram: bytes


_report = partial(tuple.__new__, Report)  # Twice as quick as `Report`.


def report_cycle(simulator: Simulator) -> list[Report]:
    """The first match's calls, `sense_body` and `see` messages, in the order of their sending."""
    match, senses = simulator.matches[0], simulator.senses[:, 0]
    players = match["players"]
    viewers = [index for index, present in enumerate(players["present"].tolist()) if present]
    shapes = (players[name].tolist() for name in _SHAPE)
    patterns = b"".join(map(_body_pattern, *shapes))
    out = np.empty(len(players) * _PLAYER_BYTES, np.uint8)
    end = _print_senses(out, patterns, players, senses, senses["objects"].view(PRINTED))
    if end == FAILED:
        raise MatchError("A team's name that is not one plain word cannot be sent to a player.")
    printed = iter(out[:end].tobytes().split(b"\n"))

    reports = _calls(match) if match["calls_made"] else []
    views, view_ms, views_due = [], players["view_ms"].tolist(), players["views_due"].tolist()
    for index in viewers:
        reports.append(_report((0.0, index, next(printed))))
        if views_due[index]:
            see = next(printed)
            views += [_report((ms, index, see)) for ms in view_ms[index][: views_due[index]]]
    return reports + sorted(views)


def _calls(match: Record) -> list[Report]:
    players, calls = match["players"], match["calls"][: match["calls_made"]].tolist()
    heard = [encode(Hear(time, "referee", _words(*call))) for time, *call in calls]
    types_are_new = any(call[:2] == (0, Mode.KICK_OFF) for call in calls)
    reports = []
    for index, (present, version) in enumerate(players[["present", "protocol"]].tolist()):
        if present:
            is_told = types_are_new and version >= TYPES_VERSION
            news = _new_types(players, index // MAX_PLAYERS) if is_told else []
            reports += [Report(0.0, index, datagram) for datagram in news + heard]
    return reports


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


@allocation_free
def _print_senses(
    out: Bytes, patterns: bytes, players: NDArray[np.void], senses: Senses, seen: NDArray[np.void]
) -> int:
    """Each present player's `sense_body`, from the next of `patterns`, and its `see` if due."""
    at = start = 0
    for player in players:
        if not player.present:
            continue
        felt = senses[player.side, player.number - 1]
        while patterns[start]:
            blank = patterns[start] - _FIRST_BLANK
            if blank < 0:
                at = put(out, at, patterns[start])
            else:
                at = put_number(out, at, _body_number(player, felt, blank))
            start += 1
        at, start = put(out, put(out, at, 0), _PARTING), start + 1
        if player.views_due:
            objects = seen[player.side, player.number - 1, : felt.seen]
            at = print_see(out, at, felt.time, objects, int(player.protocol))
            if at == FAILED:
                break
            at = put(out, put(out, at, 0), _PARTING)
    return at


@allocation_free
def _body_number(player: Record, felt: Record, blank: int) -> float:
    if blank >= _FEELINGS:
        return float(player.counts[blank - _FEELINGS])
    feelings = (
        *(np.float64(felt.time), np.float64(felt.stamina), np.float64(felt.effort)),
        *(np.float64(felt.speed), np.float64(felt.speed_direction), np.float64(felt.neck)),
        *(np.float64(felt.tackling), player.capacity),
    )
    return float(feelings[blank])


@lru_cache(maxsize=1024)
def _body_pattern(present: bool, version: float, width: int, low: bool, collisions: int) -> bytes:
    """A `sense_body` with a blank for each of its numbers."""
    if not present:
        return b""

    def since(first_version: int, part: Any) -> Any:
        return part if version >= first_version else None

    blanks: list[Any] = [Text(chr(_FIRST_BLANK + at)) for at in range(_FEELINGS + len(COUNTED))]
    time, stamina, effort, speed, heading, neck, tackling, capacity = blanks[:_FEELINGS]
    counts = {
        name: blank
        for name, blank in zip(COUNTED, blanks[_FEELINGS:], strict=True)
        if version >= _COUNTS_SINCE.get(name, 0)
    }
    collided = tuple(name for bit, name in enumerate(COLLISIONS) if collisions >> bit & 1)
    message = body.SenseBody(
        time=time,
        view=body.View("low" if low else "high", VIEW_WIDTHS[width]),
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
    return encode(message)
