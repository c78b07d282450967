"""Two ways to make calls to kernels cheap."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"cache": True, "error_model": "numpy", "_nrt": False}


def helper(function: Function) -> Function:
    """Compile a function that makes no arrays, and so need not count references to any."""
    return cast("Function", njit(**_OPTIONS)(function))


def sample_helper(function: Function) -> Function:
    """A `helper` that may fuse a product with a sum. Geometry must not: a joint could leak."""
    return cast("Function", njit(**_OPTIONS, fastmath={"contract"})(function))


class Steady:
    """A kernel whose arguments always have the types of the first call's.

    Numba works out the type of every array in every tuple on each call, which for a step of a
    game takes longer than most of these kernels do. This does so once. Other types would be
    misread, so it is only for arrays that its owner makes.
    """

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel
        self.call: Callable[..., Any] = self._first_call

    def _first_call(self, *arguments: Any) -> Any:
        self.call = self._kernel.compile(tuple(map(self._kernel.typeof_pyval, arguments)))
        return self.call(*arguments)
