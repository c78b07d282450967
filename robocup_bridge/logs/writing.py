"""Writing a simulated match as an .rcg, the game log that the league's monitors open."""

import contextlib
import logging
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from onnx_policy.files import replacing
from robocup_bridge.errors import MatchError, RecordingError, shown
from robocup_bridge.game.play_modes import spell_call
from robocup_bridge.protocol.message import LATEST_VERSION
from robocup_bridge.recording.growing import GrowingFile
from robocup_bridge.server.parameters import parameters
from robocup_bridge.server.show import spell_positions, spell_score
from robocup_bridge.simulator import Simulator

_LINES_A_WRITE = 10  # About a second of play, which is the most that a kill loses.
_logger = logging.getLogger(__name__)


@contextlib.contextmanager
def logging_game(path: str | os.PathLike[str]) -> Iterator[Callable[[Simulator], None]]:
    """Yield an `on_step` that logs the first match from its kick-off on, as text of version 6.

    A new file grows with the match. One that is there already is replaced only by a whole log.
    If the disk fills, the match goes on, and the end of the block raises RecordingError.
    """
    path = Path(path)
    if not path.name.lower().endswith((".rcg", ".rcg.gz")):
        raise MatchError(f"Monitors open a log named .rcg or .rcg.gz, not {shown(path)}.")
    path.parent.mkdir(parents=True, exist_ok=True)
    is_taken = os.path.lexists(path)
    place = replacing(path, keep_unfinished=True) if is_taken else contextlib.nullcontext(path)
    with place as file:
        log = _Log(file)
        try:
            yield log.note
        finally:
            log.flush()
        if log.failure:
            raise RecordingError(
                f"Not all of {shown(path)} could be written: {log.failure}.\n"
                "Make room, or give another --log."
            )


class _Log:
    def __init__(self, path: Path) -> None:
        self._file: GrowingFile | None = None
        self.failure: str | None = None
        self._path = path
        self._lines: list[str] = []
        self._told: dict[str, str] = {}

    def note(self, simulator: Simulator) -> None:
        match, lines = simulator.matches[0], self._lines
        if not match["time"] or self.failure or self._told.get("playmode") == "time_over":
            return
        if not self._told:
            settings = parameters(match, False, LATEST_VERSION)
            lines += ["ULG6", *(each.write(LATEST_VERSION) for each in settings)]
        mode = spell_call(match["mode"], match["mode_side"])
        for head, news in ("playmode", mode), ("team", spell_score(match)):
            if self._told.get(head) != news:
                self._told[head] = news
                lines.append(f"({head} {match['time']} {news})")
        lines.append(f"(show {match['time']} {spell_positions(match)})")
        if len(lines) >= _LINES_A_WRITE:
            self.flush()

    def flush(self) -> None:
        text, self._lines = "".join(line + "\n" for line in self._lines), []
        try:
            if text and self._file:
                self._file.append(text)
            elif text:
                self._file = GrowingFile(self._path, text)
        except OSError as error:
            self.failure = error.strerror
            _logger.error("Cannot write the log: %s. The match goes on.", self.failure)
