"""The game log: a line for each cycle, but for those before a kick-off."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from robocup_bridge.errors import RecordingError, shown
from robocup_bridge.habits import CYCLE_MS
from robocup_bridge.recording.lines import read_lines
from robocup_bridge.simulator import rules

_TEXT_VERSIONS = (b"ULG4", b"ULG5", b"ULG6")
_SHOW = re.compile(rb"\(show (\d{1,9})")
_TEAMS = re.compile(rb"\(team \d+ (\S{1,32}) (\S{1,32}) ")
_SETTING = re.compile(rb"\((\w{1,64}) (\d{1,9}(?:\.\d{1,20})?)\)")
_ASSUMED = {  # By the simulator's vision.
    b"visible_angle": 90,
    b"visible_distance": rules.VISIBLE_DISTANCE,
    b"quantize_step": rules.QUANTIZE_STEP,
    b"quantize_step_l": rules.QUANTIZE_STEP_L,
    b"send_step": 1.5 * CYCLE_MS,
    b"fullstate_l": 0,
    b"fullstate_r": 0,
}
_logger = logging.getLogger(__name__)


class Show(NamedTuple):
    time: int
    stoppage: int  # How many cycles with the same time came before.
    teams: tuple[bytes, ...]  # Left and right.
    line: bytes
    start: int  # Of the positions, in the line.


def read_shows(path: Path) -> Iterator[Show]:
    lines = read_lines(path)
    _require_text_version(path, next(lines, (0, b""))[1])
    teams: tuple[bytes, ...] = ()
    show = None
    for _, line in lines:
        if start := _SHOW.match(line):
            time = int(start[1])
            stoppage = show.stoppage + 1 if show and show.time == time else 0
            yield (show := Show(time, stoppage, teams, line, start.end()))
        elif named := _TEAMS.match(line):
            teams = named.groups()
        elif line.startswith(b"(server_param "):
            _warn_of_other_senses(path, line)
    if not show:
        raise RecordingError(
            f"{shown(path)} holds no cycle of play. The server logs from the kick-off on."
        )


def _require_text_version(path: Path, heading: bytes) -> None:
    if heading in _TEXT_VERSIONS:
        return
    kind = "is not a game log in text"
    if heading.startswith(b"ULG"):
        kind = "is a binary game log" if heading[3:4] < b"0" else "is in an unknown version"
    elif heading.startswith((b"[", b"{")):
        kind = "is a game log in JSON"
    raise RecordingError(
        f"{shown(path)} {kind}. Those that begin with ULG4, ULG5 or ULG6 can be read.\n"
        "Convert it with librcsc's rcgverconv, or run rcssserver with server::game_log_version=6."
    )


def _warn_of_other_senses(path: Path, settings: bytes) -> None:
    told = {name: float(value) for name, value in _SETTING.findall(settings)}
    strays = {name: abs(told.get(name, usual) - usual) for name, usual in _ASSUMED.items()}
    if odd := [name for name, stray in strays.items() if stray > 1e-4]:
        _logger.warning(
            "%s was played with an unusual %s. Views are rebuilt under the usual settings.",
            shown(path),
            b", ".join(odd).decode(),
        )
