"""A file that is written as a match goes on, and is whole at any moment."""

import contextlib
import gzip
import os
from pathlib import Path


class GrowingFile:
    """Made with its first lines, and gzipped if its name says so. It replaces no other file.

    Raises:
        OSError: From here or from `append`. The file is then as it was before.
    """

    def __init__(self, path: Path, lines: str) -> None:
        self.path, self._size = path, 0
        path.touch(exist_ok=False)
        try:
            self.append(lines)
        except OSError:
            path.unlink()
            raise

    def append(self, lines: str) -> None:
        """In one write, and as a gzip member of their own."""
        data = lines.encode()
        if self.path.suffix.lower() == ".gz":
            data = gzip.compress(data, 3, mtime=0)
        try:
            with self.path.open("ab") as file:
                file.write(data)
        except OSError:
            with contextlib.suppress(OSError):
                os.truncate(self.path, self._size)
            raise
        self._size += len(data)
