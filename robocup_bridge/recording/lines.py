"""The lines of a recording or a log, however it was kept."""

import codecs
import gzip
import logging
import zlib
from collections.abc import Iterator
from pathlib import Path

from robocup_bridge.errors import RecordingError

MAX_LINE_BYTES = 2**20  # The largest datagram, with every byte escaped, takes 400,000.
MAX_FILE_BYTES = 2**31  # Once inflated. A league match's recordings take 280 million in all.

_logger = logging.getLogger(__name__)


def read_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Each line that is not blank, stripped, with its number."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    number = size = 0
    try:
        with opener(path, "rb") as file:
            while line := file.readline(MAX_LINE_BYTES):
                number, size = number + 1, size + len(line)
                if len(line) == MAX_LINE_BYTES or size > MAX_FILE_BYTES:
                    raise RecordingError(
                        f"{path} is too large for a recording or a log: the limits are 1 MiB a "
                        "line and 2 GiB a file, once inflated."
                    )
                if line := line.removeprefix(codecs.BOM_UTF8).strip():
                    yield number, line
    except EOFError:
        warn_of_cut(path, number)
    except (gzip.BadGzipFile, zlib.error) as error:
        raise RecordingError(
            f"{path} is damaged, or is not gzipped: {error}.\n"
            "Its name should end in .gz if, and only if, it is gzipped."
        ) from None


def warn_of_cut(path: object, line: int) -> None:
    _logger.warning("%s was cut short near line %d. Using what came before.", path, line)
