"""Numba's cache, in its usual folders, without its traps.

Numba's own keeps a stale kernel when a callee or a constant in another file changes, or when bounds
checking is switched on. It raises where no folder is writable or the disk is full. And its index
can point at the wrong code if two processes compile one kernel at once.
"""

import contextlib
import functools
import hashlib
import logging
import pickle
from collections.abc import Callable
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache

from playsense_jit.sources import digest_sources

_logger = logging.getLogger(__name__)


def open_cache(function: Callable[..., Any]) -> FunctionCache | NullCache:
    """Return the cache of a kernel, which keeps nothing if there is nowhere to keep it."""
    try:
        return _Cache(function)
    except RuntimeError:  # Neither the package's folder nor the user's cache is writable.
        _say_once(
            logging.WARNING,
            "No folder can keep compiled code, so every start takes some seconds longer. "
            "Set NUMBA_CACHE_DIR to one that you can write in.",
        )
        return NullCache()


@functools.cache
def _say_once(level: int, message: str) -> None:
    _logger.log(level, message)


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        bounds_checking = numba.config.BOUNDSCHECK  # type: ignore[attr-defined]
        stamp = numba.__version__, bounds_checking, digest_sources(function.__module__)
        self._cache_file = _Files(self.cache_path, self._impl.filename_base, stamp)

    def save_overload(self, sig: Any, data: Any) -> None:
        _say_once(logging.INFO, "Compiling, which only the first run after installing does.")
        with contextlib.suppress(OSError):  # The next run compiles it again.
            super().save_overload(sig, data)


class _Files(IndexDataCacheFile):
    """A file for each signature, which says what it was compiled from. There is no index."""

    def save(self, key: Any, data: Any) -> None:
        self._save_data(self._name(key), (self._source_stamp, self._dump((key, data))))

    def load(self, key: Any) -> Any:
        try:
            stamp, pickled = self._load_data(self._name(key))
        except (OSError, EOFError, pickle.UnpicklingError):  # A power cut can cut it short.
            return None
        if stamp != self._source_stamp:
            return None
        stored_key, data = pickle.loads(pickled)
        return data if stored_key == key else None

    def _name(self, key: Any) -> str:
        digest = hashlib.sha256(repr(key).encode()).hexdigest()
        return str(self._data_name(int(digest[:12], 16)))
