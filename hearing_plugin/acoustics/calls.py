"""Ways to make calls to kernels cheap."""

from collections.abc import Callable
from typing import Any

from playsense_jit import kernel

helper = kernel(error_model="numpy", _nrt=False)
"""Compiles a function that makes no arrays, and so need not count references to any."""

inline_helper = kernel(error_model="numpy", _nrt=False, forceinline=True)
"""A small `helper`. Passing it a tuple of arrays would take longer than its work."""

sample_helper = kernel(error_model="numpy", _nrt=False, fastmath={"contract"})
"""A `helper` that may fuse a product with a sum. Geometry must not: a joint could leak."""


class Steady:
    """A kernel whose arguments always have the types of the first call's.

    Numba works out the type of every array in every tuple on each call, which for a step of a
    game takes longer than most of these kernels do. This does so once. Other types would be
    misread, so it is only for arrays that its owner makes.
    """

    def __init__(self, dispatcher: Any) -> None:
        self._kernel = dispatcher
        self.call: Callable[..., Any] = self._first_call

    def _first_call(self, *arguments: Any) -> Any:
        self.call = self._kernel.compile(tuple(map(self._kernel.typeof_pyval, arguments)))
        return self.call(*arguments)
