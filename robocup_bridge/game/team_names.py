"""Comparing teams' names inside kernels."""

from collections.abc import Callable
from typing import Any, cast

from numba import types
from numba.extending import intrinsic


def _typed(context: Any, first: Any, second: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, names: Any) -> Any:
        same = context.get_constant(types.boolean, True)
        for at in range(first.count):
            letters = (builder.extract_value(name, at) for name in names)
            same = builder.and_(same, builder.icmp_unsigned("==", *letters))
        return same

    return (types.boolean(first, second), build) if first == second else None


is_same_team: Callable[[bytes, bytes], bool] = cast(Any, intrinsic(_typed))
"""Whether two `team` fields are equal. Numba's own `==` takes a microsecond to tell."""
