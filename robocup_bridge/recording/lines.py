"""The lines of a recording or a log, however it was kept."""

import codecs
import gzip
import io
import logging
import zlib
from collections.abc import Iterator
from pathlib import Path

from robocup_bridge.errors import RecordingError, shown

MAX_LINE_BYTES = 2**20  # The largest datagram, with every byte escaped, takes 400,000.
MAX_FILE_BYTES = 2**31  # Once inflated. A league match's recordings take 280 million in all,
MAX_LINES = 10_000_000  # and have 600,000 lines.

_GZIP_MAGIC = b"\x1f\x8b"
_logger = logging.getLogger(__name__)


def read_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, stripped, with its number. LF, CRLF or CR ends one."""
    number = size = 0
    try:
        with path.open("rb") as kept, _as_text(kept) as file:
            while line := file.readline(MAX_LINE_BYTES).encode("latin-1"):
                number, size = number + 1, size + len(line)
                if len(line) == MAX_LINE_BYTES or size > MAX_FILE_BYTES or number > MAX_LINES:
                    raise RecordingError(
                        f"{shown(path)} is too large for a recording or a log: the limits are "
                        f"1 MiB a line, {MAX_LINES:,} lines and 2 GiB a file, once inflated."
                    )
                if line := line.removeprefix(codecs.BOM_UTF8).strip():
                    yield number, line
    except EOFError:
        warn_of_cut(path, number)
    except (gzip.BadGzipFile, zlib.error) as error:
        raise RecordingError(
            f"{shown(path)} is damaged after line {number}: {error}.\n"
            "Copy it again, or keep what `gzip -dc` can get out of it."
        ) from None


def _as_text(kept: io.BufferedReader) -> io.TextIOWrapper:
    """The content says whether it is gzipped: browsers inflate a download and keep its name."""
    is_gzipped = kept.peek().startswith(_GZIP_MAGIC)
    return io.TextIOWrapper(gzip.GzipFile(fileobj=kept) if is_gzipped else kept, "latin-1")


def warn_of_cut(path: object, line: int) -> None:
    _logger.warning("%s was cut short near line %d. Using what came before.", shown(path), line)
