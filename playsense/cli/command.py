"""What every command is and returns."""

import abc
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class Report(NamedTuple):
    """The result of a command: `data` is printed with `--json`, and `text` without.

    `status` is the exit status, for a command that has results to give although it failed.
    """

    data: dict[str, Any]
    text: str
    status: int = 0


@dataclass(frozen=True, kw_only=True)
class Command(abc.ABC):
    """The arguments of a command. Its heavy imports wait in `run`, which keeps `--help` quick."""

    json: bool = False
    """Print the result as one JSON object."""

    @abc.abstractmethod
    def run(self) -> Report:
        """Do the work."""


def table(rows: Sequence[Sequence[object]]) -> str:
    """Return rows as aligned columns.

    >>> print(table([("success", "99%"), ("tics", 301)]))
    success  99%
    tics     301
    """
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
