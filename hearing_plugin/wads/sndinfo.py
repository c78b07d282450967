"""SNDINFO, the text that gives sounds the names by which the engine knows them."""

import contextlib
import re
from collections.abc import Callable, Iterator

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|(?://|;)[^\n]*", re.DOTALL)
_WORD = re.compile(r'"([^"]*)"|([{}]|[^\s{}]+)')
_NUMBER = re.compile(r"[\d.]+")
_LENGTHS = {"$alias": 3, "$volume": 3, "$limit": 3, "$include": 2, "$playersound": 5, "$random": 0}
_GENDERS = {"male": 0, "female": 1}
_MAX_DEPTH = 16  # Of names that stand for names, and of lumps that include lumps.


class SoundNames:
    """What SNDINFO lumps say, the later overruling the earlier. All names are in lower case.

    Args:
        family: The game, for parts such as `$ifdoom`.
        include: Gives the text of a lump that another names.

    >>> names = SoundNames("doom", include=lambda name: b"")
    >>> names.read(b"weapons/pistol DSPISTOL // Bang.\\n$alias grunt/attack weapons/pistol")
    >>> names.lump_for("grunt/attack")
    'dspistol'
    """

    def __init__(self, family: str, include: Callable[[str], bytes]) -> None:
        self.volumes: dict[str, float] = {}
        self._family, self._include = family, include
        self._lumps: dict[str, str] = {}
        self._links: dict[str, str] = {}
        self._included: set[str] = set()

    def read(self, text: bytes, depth: int = 0) -> None:
        """Take in one lump."""
        is_for_us = True
        for words in _statements(text):
            if words[0].startswith(("$if", "$endif")):
                is_for_us = words[0] in ("$endif", f"$if{self._family}")
            elif is_for_us:
                self._obey(words, depth)

    def lump_for(self, name: str) -> str | None:
        """Return a sound's lump. Of several that are picked at random, it is the first."""
        for _ in range(_MAX_DEPTH):
            if name not in self._links:
                break
            name = self._links[name]
        return self._lumps.get(name)

    def _obey(self, words: list[str], depth: int) -> None:
        match words:
            case ["$alias", name, other] | ["$random", name, "{", other, *_]:
                self._links[name] = other
            case ["$playersound", kind, gender, name, lump]:
                # This is the name under which the engine lists it.
                self._define(f'{kind}"{_GENDERS.get(gender, 2)}"{name}', lump)
            case ["$volume", name, volume]:
                with contextlib.suppress(ValueError):
                    self.volumes[name] = max(0.0, min(1.0, float(volume)))
            case ["$include", name] if name not in self._included and depth < _MAX_DEPTH:
                self._included.add(name)
                self.read(self._include(name), depth + 1)
            case [name, lump] if not name.startswith("$"):
                self._define(name, lump)

    def _define(self, name: str, lump: str) -> None:
        self._lumps[name] = lump
        self._links.pop(name, None)


def _statements(lump: bytes) -> Iterator[list[str]]:
    """Only a command that we do not know ends with its line: a line's end is otherwise a space."""
    statement: list[str] = []
    for line in _COMMENT.sub(" ", lump.decode("utf-8-sig", "replace").lower()).splitlines():
        for quoted, bare in _WORD.findall(line):
            if statement or not _NUMBER.fullmatch(bare):  # One may be left over from `$limit`.
                statement.append(quoted or bare)
            if statement and _is_whole(statement):
                yield statement
                statement = []
        if statement and statement[0].startswith("$") and statement[0] not in _LENGTHS:
            statement = []


def _is_whole(statement: list[str]) -> bool:
    first = statement[0]
    if first == "$random":
        return statement[-1] == "}"
    if first.startswith("$"):
        return first.startswith(("$if", "$endif")) or len(statement) == _LENGTHS.get(first)
    return len(statement) == 2
