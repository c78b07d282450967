"""One client's recording: its name, and a file that is whole at any moment."""

import gzip
import re
from pathlib import Path

from robocup_bridge.recording.datagrams import HEADING, Datagram, Direction, as_line

_SEATED = re.compile(rb"\((init|reconnect) ([lr]) (\d\d?\b)?")
_NUMBER_WANTED = re.compile(rb" (\d\d?) *\)")
_SIDES = {b"l": "left", b"r": "right"}


class Track:
    def __init__(self, who: str, path: Path) -> None:
        self.who, self.path, self.written = who, path, 0
        self._has_failed = False

    def write(self, passed: list[tuple[float, Direction, bytes]]) -> None:
        """Append datagrams as a gzip member of their own, which leaves the file whole."""
        if self._has_failed:  # Nothing could be read after a member that was cut short.
            return
        lines = [as_line(Datagram(ms, self.who, way, _trimmed(data))) for ms, way, data in passed]
        member = gzip.compress("".join(lines if self.written else [HEADING, *lines]).encode(), 3)
        self._has_failed = True
        with self.path.open("ab") as file:
            file.write(member)
        self._has_failed, self.written = False, self.written + len(lines)


def _trimmed(data: bytes) -> bytes:
    """Krislet pads its commands to 4,096 bytes."""
    is_padded = data.startswith(b"(") and data.endswith(b"\0\0")
    return data.rstrip(b"\0") + b"\0" if is_padded else data


def name_client(role: str, request: bytes, answer: bytes) -> tuple[str, bool]:
    """What to call a client, and whether it is a player who has joined for the first time."""
    if seated := _SEATED.match(answer):
        verb, side, number = seated.groups()
        if role == "coach":
            return f"coach_{_SIDES[side]}", False
        if number := number or b"".join(_NUMBER_WANTED.findall(request)[:1]):
            return f"{_SIDES[side]}{int(number)}", verb == b"init"
    return role, False
