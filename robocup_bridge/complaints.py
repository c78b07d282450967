"""Warnings about what others send, which must not be able to fill a log or a pipe."""

import logging


class Complaints:
    """Logs each kind of warning once."""

    def __init__(self, logger: logging.Logger) -> None:
        self._logger = logger
        self._made: set[str] = set()

    def warn(self, kind: str, *details: object) -> None:
        if kind not in self._made:
            self._made.add(kind)
            self._logger.warning(kind, *details)
