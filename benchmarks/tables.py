"""Rows of figures as Markdown, and putting them in the manual."""

import re
from collections.abc import Sequence

from benchmarks.parts import Row

Timed = tuple[str, float]
"""A size in words, and the seconds that it took."""


def duration(seconds: float) -> str:
    """Return a time to three digits.

    >>> duration(0.0123456), duration(0.0009996), duration(1234.5)
    ('12.3 ms', '1 ms', '1,230 s')
    """
    seconds = float(f"{seconds:.3g}")
    scale, unit = next((s, u) for s, u in _UNITS if abs(seconds) * s >= 1 or u == "µs")
    return f"{seconds * scale:,g} {unit}"


_UNITS = (1, "s"), (1e3, "ms"), (1e6, "µs")


def scaled(what: str, usual: Timed, large: Timed) -> Row:
    """A row for a job at its usual size and at about ten times that."""
    return {
        "What": what,
        "Usual size": usual[0],
        "Time": duration(usual[1]),
        "Large size": large[0],
        "Its time": duration(large[1]),
        "Growth": f"{large[1] / usual[1]:.1f}",
    }


def compared(what: str, size: str, ours: float, peer: str, theirs: float | None) -> Row:
    """A row for a job that a peer does too, unless it is absent."""
    return {
        "What": what,
        "Size": size,
        "Ours": duration(ours),
        "Peer": peer,
        "Its time": "Not found" if theirs is None else duration(theirs),
        "Times as fast": "" if theirs is None else f"{theirs / ours:.1f}",
    }


def markdown(rows: Sequence[Row]) -> str:
    """Return a table with a column for each key that any row has."""
    heading = list(dict.fromkeys(key for row in rows for key in row))
    lines = [heading, ["---"] * len(heading), *([row.get(k, "") for k in heading] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def put(page: str, title: str, table: str) -> str:
    """Return the page with this table in place of the one under that heading, or added there."""
    section = re.compile(
        rf"^(### {re.escape(title)}\n(?:(?![|#]).*\n)*)((?:\|.*\n)*)", re.MULTILINE
    )
    return section.sub(lambda found: found[1] + table + "\n" * (not found[2]), page, count=1)
