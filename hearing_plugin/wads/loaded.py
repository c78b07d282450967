"""Which files a game loads, and the lumps that they add up to."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import vizdoom

from hearing_plugin.errors import HearingError
from hearing_plugin.wads.archives import Entry, entries

_DEFAULT_GAMES = "doom2.wad", "freedoom2.wad"
# The engine tells a game by lumps like these.
_LANDMARKS = {"mus_e1m1": "heretic", "winnowr": "hexen", "endstrf": "strife"}
_FILTER = re.compile(r"filter/([^/]*)/(.*)")


def added_files(game: vizdoom.DoomGame) -> list[str]:
    """Return the files that the game's arguments add with `-file`."""
    lists = re.findall(r"(?:^| )-file((?: [^-+ ]\S*)*)", game.get_game_args(), re.IGNORECASE)
    return " ".join(lists).split()


def loaded_files(game: vizdoom.DoomGame) -> list[Path]:
    """Return the game's main WAD, then its scenario and the added files."""
    named = game.get_doom_game_path()
    main = _find(named, Path(named).name) if named else _find(*_DEFAULT_GAMES)
    return [main, *map(_find, filter(None, [game.get_doom_scenario_path(), *added_files(game)]))]


class Lumps:
    """The lumps of the engine's own file, the game's, the scenario's and any added ones.

    Attributes:
        family: "doom", "heretic", "hexen" or "strife".
    """

    def __init__(self, game: vizdoom.DoomGame) -> None:
        archives = [list(entries(path)) for path in (_find("vizdoom.pk3"), *loaded_files(game))]
        landmarks = (_LANDMARKS.get(entry.path) for entry in archives[1])
        self.family = next(filter(None, landmarks), "doom")
        self._in_order = [entry for archive in archives for entry in self._for_family(archive)]
        self._by_name = {name: entry for entry in self._in_order for name in _names(entry)}

    def get(self, name: str) -> Entry | None:
        """Return the last lump with this name or path, among those that may be sounds."""
        return self._by_name.get(name.lower())

    def all_called(self, name: str) -> list[Entry]:
        """Return the lumps of a kind that add up, such as "sndinfo", the earliest first."""
        return [entry for entry in self._in_order if entry.path.partition(".")[0] == name]

    def _for_family(self, archive: list[Entry]) -> list[Entry]:
        """A PK3 may hold lumps for some games only. They overrule its others."""
        kinds = ("raven", self.family) if self.family in ("heretic", "hexen") else (self.family,)
        plain, chosen = [], []
        for entry in archive:
            if not (match := _FILTER.fullmatch(entry.path)):
                plain.append(entry)
            elif any(kind in match[1] for kind in kinds):
                chosen.append(entry._replace(path=match[2]))
        return plain + chosen


class Scripts:
    """Reads the lumps of one kind of text, up to a limit: they can include each other."""

    def __init__(self, lumps: Lumps, kind: str, most_bytes: int) -> None:
        self._lumps, self._kind, self._most_bytes = lumps, kind, most_bytes
        self._bytes = 0

    def __iter__(self) -> Iterator[bytes]:
        return map(self._read, self._lumps.all_called(self._kind))

    def include(self, name: str) -> bytes:
        """Return the text of a lump that another names, or none if it is absent."""
        entry = self._lumps.get(name)
        return self._read(entry) if entry else b""

    def _read(self, entry: Entry) -> bytes:
        self._bytes += entry.size
        if self._bytes > self._most_bytes:
            raise HearingError(
                f"The game's {self._kind.upper()} lumps hold over {self._most_bytes >> 20} MB, "
                f"with {entry.path}. Leave that file out."
            )
        return entry.read()


def _names(entry: Entry) -> tuple[str, ...]:
    folder, _, name = entry.path.rpartition("/")
    if folder.partition("/")[0] in ("", "sounds"):
        return entry.path, (PurePosixPath(name).stem if "." in name else name)[:8]
    return (entry.path,)


def _find(*names: str) -> Path:
    """ViZDoom looks in the working folder and then in its own, and may add the suffix."""
    for name, folder, suffix in itertools.product(names, ("", vizdoom.install_path), ("", ".wad")):
        if (path := Path(folder, name + suffix)).exists():
            return path.absolute()
    raise HearingError(f"The game is set to load {names[0]}, which is absent. Check its path.")
