"""Calling a kernel on every step."""

from collections.abc import Callable
from typing import Any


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
