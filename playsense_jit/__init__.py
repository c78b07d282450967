"""The decorators that both game packages use in place of Numba's `njit(cache=True)`."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

from playsense_jit.cache import open_cache

__all__ = ["allocation_free", "kernel"]

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile a function with these options of `njit`, and keep the result for later runs."""

    def decorate(function: Function) -> Function:
        dispatcher: Any = njit(**options)(function)
        dispatcher._cache = open_cache(function)
        return cast("Function", dispatcher)

    return decorate


allocation_free = kernel(_nrt=False)
"""Compiles a function that makes no arrays, and so need not count references to any."""
