"""WAD files, PK3 files and folders, each as a list of named lumps."""

import bz2
import contextlib
import copy
import struct
import zipfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hearing_plugin.errors import HearingError

MAX_LUMPS = 2**19
MAX_LUMP_BYTES = 2**28

_CHUNK = 4096  # An archive may lie about a lump's size, so little is unpacked at a time.
_WAD_KINDS = b"IWAD", b"PWAD"
_HEADER = struct.Struct("<4sII")  # Its kind, the number of lumps, and where their directory is.
_ENTRY = struct.Struct("<II8s")  # A lump's offset, size and name.


class Entry(NamedTuple):
    """A lump that has not been read yet."""

    path: str  # In lower case. In a WAD it is just the name.
    read: Callable[[], bytes]
    size: int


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
            yield Entry(
                file.relative_to(path).as_posix().lower(), partial(_read, file), file.stat().st_size
            )
        return
    start = _start_of(path)
    if start.startswith(_WAD_KINDS) and len(start) == _HEADER.size:
        _, count, directory = _HEADER.unpack(start)
        if count > MAX_LUMPS:
            raise _damaged(path)
        for offset, size, name in _ENTRY.iter_unpack(_read(path, directory, count * _ENTRY.size)):
            text = name.partition(b"\0")[0].decode("latin-1").lower()
            yield Entry(text, partial(_read, path, offset, size), size)
    elif _is_zip(path):
        yield from _zip_entries(path)
    elif start.startswith(b"7z"):
        raise HearingError(f"The sounds in {path} cannot be read. Pack it as a .pk3, not a .pk7.")
    else:
        yield Entry(path.name.lower(), partial(_read, path), path.stat().st_size)


def _read(path: Path, offset: int = 0, size: int | None = None) -> bytes:
    available = max(0, path.stat().st_size - offset)
    size = available if size is None else size
    if size > min(available, MAX_LUMP_BYTES):
        raise _damaged(path)
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(size)


def is_archive(path: Path) -> bool:
    """Whether a file is a WAD or a PK3."""
    return _start_of(path).startswith(_WAD_KINDS) or _is_zip(path)


def _start_of(path: Path) -> bytes:
    return _read(path, 0, min(_HEADER.size, path.stat().st_size))


def _is_zip(path: Path) -> bool:
    with _blaming(path):
        return zipfile.is_zipfile(path)


def _zip_entries(path: Path) -> list[Entry]:
    def read(member: zipfile.ZipInfo) -> bytes:
        if member.file_size > MAX_LUMP_BYTES:
            raise _damaged(path)
        with _blaming(path):
            return _unpack(archive, member)

    with _blaming(path):
        archive = zipfile.ZipFile(path)  # It is closed when the last of its entries goes.
    if len(members := archive.infolist()) > MAX_LUMPS:
        raise _damaged(path)
    return [Entry(each.filename.lower(), partial(read, each), each.file_size) for each in members]


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type == zipfile.ZIP_BZIP2:  # zipfile could make gigabytes of one chunk.
        packed = copy.copy(member)
        packed.compress_type, packed.file_size = zipfile.ZIP_STORED, member.compress_size
        del packed.CRC
        with archive.open(packed) as stream, bz2.open(stream) as file:
            return file.read(member.file_size)
    with archive.open(member) as stream:
        return b"".join(iter(partial(stream.read, _CHUNK), b""))


@contextlib.contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """zipfile, and the codecs behind it, have a dozen kinds of error for a bad archive."""
    try:
        yield
    except Exception as error:
        raise _damaged(path) from error


def _damaged(path: Path) -> HearingError:
    return HearingError(
        f"{path} is damaged, or has over {MAX_LUMPS} lumps or one over {MAX_LUMP_BYTES >> 20} MB. "
        "Get a whole copy."
    )
