"""One client's recording: its name, and its file."""

import re
from pathlib import Path

from robocup_bridge.percept import Side
from robocup_bridge.recording.datagrams import HEADING, Datagram, Direction, as_line
from robocup_bridge.recording.growing import GrowingFile
from robocup_bridge.traffic import shirt_name, side_name

_SEATED = re.compile(rb"\((init|reconnect) ([lr]) (\d\d?\b)?")
_NUMBER_WANTED = re.compile(rb" (\d\d?) *\)")


class Track:
    """
    Attributes:
        failure: Why it ended early. Nothing is written after a gap, as commands would then be
            paired with the wrong views.

    Raises:
        FileExistsError: The name is taken, by an earlier match or by another proxy.
    """

    def __init__(self, who: str, path: Path) -> None:
        self.who, self.path, self.written = who, path, 0
        self.failure: str | None = None
        try:
            self._file = GrowingFile(path, HEADING)
        except FileExistsError:
            raise
        except OSError as error:
            self.failure = error.strerror

    def write(self, passed: list[tuple[float, Direction, bytes]]) -> None:
        if self.failure:
            return
        lines = [as_line(Datagram(ms, self.who, way, _trimmed(data))) for ms, way, data in passed]
        try:
            self._file.append("".join(lines))
            self.written += len(lines)
        except OSError as error:
            self.failure = error.strerror


def _trimmed(data: bytes) -> bytes:
    """Krislet pads its commands to 4,096 bytes."""
    is_padded = data.startswith(b"(") and data.endswith(b"\0\0")
    return data.rstrip(b"\0") + b"\0" if is_padded else data


def name_client(role: str, request: bytes, answer: bytes) -> tuple[str, bool]:
    """What to call a client, and whether it is a player who has joined for the first time."""
    if seated := _SEATED.match(answer):
        verb, letter, number = seated.groups()
        side: Side = "l" if letter == b"l" else "r"
        if role == "coach":
            return f"coach_{side_name(side)}", False
        if number := number or b"".join(_NUMBER_WANTED.findall(request)[:1]):
            return shirt_name(side, int(number)), verb == b"init"
    return role, False
