"""WAD files, PK3 files and folders, each as a list of named lumps."""

import contextlib
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hearing_plugin.errors import HearingError

MAX_LUMP_BYTES = 2**28

_WAD_KINDS = b"IWAD", b"PWAD"
_HEADER = struct.Struct("<4sII")  # Its kind, the number of lumps, and where their directory is.
_ENTRY = struct.Struct("<II8s")  # A lump's offset, size and name.


class Entry(NamedTuple):
    """A lump that has not been read yet."""

    path: str  # In lower case. In a WAD it is just the name.
    read: Callable[[], bytes]


def pack_wad(lumps: Sequence[tuple[str, bytes]]) -> bytes:
    """Return a WAD that holds the named lumps, in order."""
    offset, directory = _HEADER.size, []
    for name, data in lumps:
        directory.append(_ENTRY.pack(offset, len(data), name.encode()))
        offset += len(data)
    header = _HEADER.pack(b"PWAD", len(lumps), offset)
    return b"".join([header, *(data for _, data in lumps), *directory])


def entries(path: Path) -> Iterator[Entry]:
    """Yield the lumps of an archive. Any other file is a lump itself, as it is to the engine."""
    if path.is_dir():
        for file in sorted(filter(Path.is_file, path.rglob("*"))):
            yield Entry(file.relative_to(path).as_posix().lower(), partial(_read, file))
        return
    start = _start_of(path)
    if start.startswith(_WAD_KINDS) and len(start) == _HEADER.size:
        _, count, directory = _HEADER.unpack(start)
        for offset, size, name in _ENTRY.iter_unpack(_read(path, directory, count * _ENTRY.size)):
            text = name.partition(b"\0")[0].decode("latin-1").lower()
            yield Entry(text, partial(_read, path, offset, size))
    elif zipfile.is_zipfile(path):
        yield from _zip_entries(path)
    elif start.startswith(b"7z"):
        raise HearingError(f"The sounds in {path} cannot be read. Pack it as a .pk3, not a .pk7.")
    else:
        yield Entry(path.name.lower(), partial(_read, path))


def _read(path: Path, offset: int = 0, size: int | None = None) -> bytes:
    available = path.stat().st_size - offset
    size = available if size is None else size
    if size > min(available, MAX_LUMP_BYTES):
        raise _damaged(path)
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(size)


def is_archive(path: Path) -> bool:
    """Whether a file is a WAD or a PK3."""
    return _start_of(path).startswith(_WAD_KINDS) or zipfile.is_zipfile(path)


def _start_of(path: Path) -> bytes:
    return _read(path, 0, min(_HEADER.size, path.stat().st_size))


def _zip_entries(path: Path) -> list[Entry]:
    def read(member: zipfile.ZipInfo) -> bytes:
        if member.file_size <= MAX_LUMP_BYTES:
            with contextlib.suppress(zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
                return archive.read(member)
        raise _damaged(path)

    try:
        archive = zipfile.ZipFile(path)  # It is closed when the last of its entries goes.
    except (zipfile.BadZipFile, NotImplementedError) as error:
        raise _damaged(path) from error
    return [Entry(each.filename.lower(), partial(read, each)) for each in archive.infolist()]


def _damaged(path: Path) -> HearingError:
    limit = MAX_LUMP_BYTES >> 20
    return HearingError(f"{path} is damaged, or has a lump over {limit} MB. Get a whole copy.")
