"""Writing a file so that an interrupted run leaves the earlier one whole, and no litter.

A writer holds a hidden lock beside its file, and drafts in a folder of the lock's name. The lock
dies with its process, which is how the next writer tells what a killed one left behind.
"""

import contextlib
import errno
import hashlib
import itertools
import logging
import os
import platform
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

_PREFIX, _LOCK = ".draft-", ".lock"
_OURS = re.compile(r"\.draft-(?P<machine>[0-9a-f]{8})?[0-9a-f]{16}\.lock")
_PATIENCE_S = 1.0  # A writer that is sweeping holds each lock for a moment.
_ABANDONED_S = 7 * 24 * 3600
_DEVICES = Path("/dev")
_NO_LOCKS = (errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_logger = logging.getLogger(__name__)


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str], *, keep_unfinished: bool = False) -> Iterator[Path]:
    """Yield a path to write to. What is written there takes the place of `path` on success.

    Args:
        keep_unfinished: Keep what was written even if an error or Ctrl-C ends the block. If there
            is an earlier file it stays, and "a.mp4" gets "unfinished-a.mp4" beside it.

    Raises:
        OSError: It names `path`, and not the draft.
    """
    path = Path(path)
    if is_folder_or_device(path):
        raise IsADirectoryError(f"{path} is a folder or a device. Give the name of a file.")
    # A rename is atomic only within one file system, so the draft lies beside its target.
    with _naming(path), _holding(path.parent, _machine() + secrets.token_hex(8)) as folder:
        folder.mkdir(0o700)  # The file may turn out to be private.
        draft = folder / path.name
        try:
            yield draft
        except BaseException as error:
            if keep_unfinished and getattr(error, "errno", None) not in _NO_ROOM:
                _keep_beside(draft, path)
            raise
        folder.stat()  # If somebody has deleted it, that must not pass for an empty block.
        _install(draft, path, like=path)


@contextlib.contextmanager
def reserving(path: Path) -> Iterator[None]:
    """Be the only one who means to write `path`. Raises FileExistsError if another does."""
    # Some file systems tell no case from another, and a name may be too long to add to.
    with _naming(path), _holding(path.parent, _digest(path.name.casefold())[:16]):
        yield


@contextlib.contextmanager
def locking(file: Path, timeout_s: float = -1) -> Iterator[None]:
    """Hold a lock. On a file system that has none, as some network ones, go ahead without."""
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(FileLock(file, timeout=timeout_s))
        except OSError as error:
            if error.errno not in _NO_LOCKS:
                raise
        yield


def is_folder_or_device(path: Path) -> bool:
    """Whether no file may take its place. /dev/stdout counts even while it leads to a file."""
    if path.is_symlink() and path.parent.resolve() == _DEVICES:
        return True
    return path.exists() and not path.is_file()


def sweep(folder: Path) -> None:
    """Remove what killed writers have left in a folder."""
    for file in folder.glob(f"{_PREFIX}*{_LOCK}"):
        with contextlib.suppress(OSError):  # Alive, another user's, or there is no telling.
            if _is_ours_to_judge(file):
                with FileLock(file, timeout=0):
                    _discard(file)


def _is_ours_to_judge(lock_file: Path) -> bool:
    """On some shared disks a lock looks free from every machine but its holder's."""
    if not (name := _OURS.fullmatch(lock_file.name)):
        return False
    is_old = time.time() - lock_file.stat().st_mtime > _ABANDONED_S
    return is_old or name["machine"] in (None, _machine())


def _machine() -> str:
    return _digest(platform.node())[:8]


def _digest(name: str) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()


def _install(draft: Path, path: Path, like: Path) -> None:
    if draft.exists():
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        with contextlib.suppress(OSError):  # It is the first, or the disk keeps no permissions.
            shutil.copymode(like, draft)
        draft.replace(path)


def _keep_beside(draft: Path, path: Path) -> None:
    numbered = (f"unfinished-{number}-{path.name}" for number in itertools.count(2))
    names = itertools.chain([path.name, f"unfinished-{path.name}"], numbered)
    free = next(each for each in map(path.with_name, names) if not os.path.lexists(each))
    if free != path and draft.exists():
        _logger.warning("The earlier file stays. What was written is in %s.", free)
    _install(draft, free, like=path)


@contextlib.contextmanager
def _holding(parent: Path, token: str) -> Iterator[Path]:
    """Hold a lock in `parent`, and yield the name of its folder. Folders left empty are unmade."""
    made = [folder for folder in (parent, *parent.parents) if not folder.exists()]
    parent.mkdir(parents=True, exist_ok=True)
    sweep(parent)
    file = parent / f"{_PREFIX}{token}{_LOCK}"
    with contextlib.ExitStack() as stack:
        stack.callback(_unmake, made)
        try:
            stack.enter_context(locking(file, _PATIENCE_S))
        except (Timeout, PermissionError) as error:
            if isinstance(error, PermissionError) and not os.path.lexists(file):
                raise
            # Another user's lock cannot be tried, and one that stands in for flock can go stale.
            reason = (
                "Another command is writing it. Wait for that one, or give another name.\n"
                f"If that one was killed, delete {file}."
            )
            raise FileExistsError(errno.EEXIST, reason) from None
        stack.callback(_discard, file)
        yield file.with_suffix("")


def _unmake(folders: list[Path]) -> None:
    with contextlib.suppress(OSError):
        for folder in folders:
            folder.rmdir()


def _discard(lock_file: Path) -> None:
    shutil.rmtree(lock_file.with_suffix(""), ignore_errors=True)
    with contextlib.suppress(OSError):  # Windows removes it on release.
        lock_file.unlink()


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Put the user's file in errors that name our own, or that name none though they should."""
    try:
        yield
    except OSError as error:
        is_nameless = not error.filename and error.errno in (*_NO_ROOM, errno.EEXIST)
        if not (error.errno and (is_nameless or _PREFIX in str(error.filename))):
            raise
        reason = error.strerror
        if error.errno in _NO_ROOM:
            reason = f"{os.strerror(error.errno)}. Make room, or write somewhere else."
        raise OSError(error.errno, reason, str(path)) from error
