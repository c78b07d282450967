"""The shape and type of what a policy takes and gives, and what is wrong with a batch."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


class TensorSpec(NamedTuple):
    """The shape, without the batch axis, and the type of an input or output."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def __str__(self) -> str:
        return f"{self.dtype} ({', '.join(map(str, ('batch', *self.shape)))})"


Specs = Mapping[str, TensorSpec]


def zeros(specs: Specs, batch_size: int) -> Arrays:
    """Return a batch that fits `specs`."""
    return {name: np.zeros((batch_size, *spec.shape), spec.dtype) for name, spec in specs.items()}


def random_batch(specs: Specs, batch_size: int, seed: int = 0) -> Arrays:
    """Return any pixels and samples of sound, floats from 0 to 1, and 0 or 1 for other types."""
    random, batch = np.random.default_rng(seed), zeros(specs, batch_size)
    for array in batch.values():
        if array.dtype in (np.uint8, np.int16):
            limits = np.iinfo(array.dtype)
            array[...] = random.integers(limits.min, limits.max + 1, array.shape, array.dtype)
        else:
            share = random.random(array.shape, np.float32)
            array[...] = share if array.dtype.kind == "f" else share.round()
    return batch


def misfit(specs: Specs, inputs: Mapping[str, NDArray[Any]]) -> str | None:
    """Say why `inputs` is not a batch that fits `specs`, or return None if it is."""
    if not isinstance(inputs, Mapping):
        return f"Call a policy with a dict of arrays, named {', '.join(specs)}."
    for name, spec in specs.items():
        if name not in inputs:
            return f"The policy needs an input called {name!r}: {spec}."
        array = inputs[name]
        if not isinstance(array, np.ndarray):
            return f"Input {name!r} must be a NumPy array, {spec}, not a {type(array).__name__}."
        if array.ndim == 0 or (array.shape[1:], array.dtype) != spec:
            return f"Input {name!r} must be {spec}, not {array.dtype} {array.shape}."
    sizes = {name: len(inputs[name]) for name in specs}
    if len(set(sizes.values())) > 1:
        return f"All inputs must have the same batch size, not {sizes}."
    return "The batch is empty. Give at least one row." if 0 in sizes.values() else None
