"""The text log: what each player sent, and the referee's calls. Coaches are left out."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from robocup_bridge.errors import RecordingError, shown
from robocup_bridge.recording.lines import read_lines

_MOST_ENTRIES = 500  # On one page, which bounds the memory. A cycle has about 22.
_STAMP = re.compile(rb"(\d{1,9})(?:,(\d{1,9}))?")
_ENTRY = re.compile(rb"Recv (\S{1,35}(?<=\d)): |\(referee (\w{1,64})\)")


class Page(NamedTuple):
    """The entries of one cycle."""

    time: int
    stoppage: int | None  # Servers before version 13 do not tell it.
    early_calls: list[str]  # Made as the cycle began.
    sent: list[tuple[bytes, bytes]]  # Each player's name, such as Team_7, and its text.
    late_calls: list[str]  # Made in answer to a command, such as play_on after a kick.


def read_pages(path: Path) -> Iterator[Page]:
    page, stamp, entries = None, b"", 0
    for _, line in read_lines(path):
        its_stamp, _, rest = line.partition(b"\t")
        if not (entry := _ENTRY.match(rest)):
            continue
        if not page or its_stamp != stamp or entries == _MOST_ENTRIES:
            if not (clock := _STAMP.fullmatch(its_stamp)):
                continue
            if page:
                yield page
            page = Page(int(clock[1]), int(clock[2]) if clock[2] else None, [], [], [])
            stamp, entries = its_stamp, 0
        entries += 1
        sender, call = entry.groups()
        if call:
            (page.late_calls if page.sent else page.early_calls).append(call.decode())
        else:
            page.sent.append((sender, rest[entry.end() :]))
    if not page:
        raise RecordingError(
            f"{shown(path)} holds no player's command. Is it the server's text log?"
        )
    yield page
