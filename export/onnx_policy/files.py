"""Writing a file so that an interrupted run leaves the earlier one whole, and no litter.

A writer holds a hidden lock beside its file, and drafts in a folder of the lock's name. The lock
dies with its process, which is how the next writer tells what a killed one left behind.
"""

import contextlib
import errno
import hashlib
import logging
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

_PREFIX, _LOCK = ".draft-", ".lock"
_PATIENCE_S = 1.0  # A writer that is sweeping holds each lock for a moment.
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
    if path.exists() and not path.is_file():
        raise IsADirectoryError(f"{path} is a folder or a device. Give the name of a file.")
    # A rename is atomic only within one file system, so the draft lies beside its target.
    with _naming(path), _holding(path.parent, secrets.token_hex(8)) as folder:
        folder.mkdir()
        draft = folder / path.name
        try:
            yield draft
        except BaseException as error:
            if keep_unfinished and getattr(error, "errno", None) not in _NO_ROOM:
                _keep_beside(draft, path)
            raise
        _install(draft, path)


@contextlib.contextmanager
def reserving(path: Path) -> Iterator[None]:
    """Be the only one who means to write `path`. Raises FileExistsError if another does."""
    # Some file systems tell no case from another, and a name may be too long to add to.
    token = hashlib.sha256(os.fsencode(path.name.casefold())).hexdigest()[:16]
    with _naming(path), _holding(path.parent, token):
        yield


def sweep(folder: Path) -> None:
    """Remove what killed writers have left in a folder."""
    for file in folder.glob(f"{_PREFIX}*{_LOCK}"):
        with contextlib.suppress(OSError), FileLock(file, timeout=0):  # Alive, or another user's.
            _discard(file)


def _install(draft: Path, path: Path) -> None:
    if draft.exists():
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)  # A private file stays so.
        draft.replace(path)


def _keep_beside(draft: Path, path: Path) -> None:
    if path.exists() and draft.exists():
        path = path.with_name(f"unfinished-{path.name}")
        _logger.warning("The earlier file stays. What was written is in %s.", path)
    _install(draft, path)


@contextlib.contextmanager
def _holding(parent: Path, token: str) -> Iterator[Path]:
    """Hold a lock in `parent`, and yield the name of its folder. Folders left empty are unmade."""
    made = [folder for folder in (parent, *parent.parents) if not folder.exists()]
    parent.mkdir(parents=True, exist_ok=True)
    sweep(parent)
    file = parent / f"{_PREFIX}{token}{_LOCK}"
    try:
        (lock := FileLock(file, timeout=_PATIENCE_S)).acquire()
    except Timeout:
        reason = "Another command is writing it. Wait for that one, or give another name."
        raise FileExistsError(errno.EEXIST, reason) from None
    try:
        yield file.with_suffix("")
    finally:
        _discard(file)
        lock.release()
        with contextlib.suppress(OSError):
            for folder in made:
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
