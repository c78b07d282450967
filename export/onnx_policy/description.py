"""All that another runtime needs to know of a policy, as JSON values."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from onnx_policy import reading
from onnx_policy.errors import PolicyError
from onnx_policy.metadata import strict_json
from onnx_policy.runtime import Policy
from onnx_policy.tensors import Arrays, TensorSpec, random_batch, zeros

MAX_VECTOR_VALUES = 2**23  # A screen of 1920 by 1080 fits.

_STEPS = 2  # The second starts from the state that the first gave.


def describe(policy: Policy) -> dict[str, Any]:
    """Return the metadata, every tensor of the file itself, and test vectors from the CPU."""
    inputs = policy.inputs | policy.state | policy.noise
    outputs = reading.specs(policy.session.get_outputs(), policy.path)
    _require_small(policy, (spec.shape for spec in inputs.values()))
    state, vectors = zeros(policy.state, 1), []
    for step in range(_STEPS):
        feed = random_batch(policy.inputs | policy.noise, 1, seed=step) | state
        try:
            found = dict(zip(outputs, policy.session.run(None, feed), strict=True))
        except Exception as error:
            raise PolicyError(f"{policy.path} failed: {error}") from error
        _require_small(policy, (array.shape for array in found.values()))
        state = {name: found[policy.metadata["state"][name]] for name in state}
        vectors.append({"inputs": _listed(feed), "outputs": _listed(found)})
    description = {
        "inputs": _declared(inputs),
        "outputs": _declared(outputs),
        "metadata": policy.metadata,
        "test_vectors": vectors,
    }
    return dict(strict_json(description))


def _require_small(policy: Policy, shapes: Iterable[tuple[int, ...]]) -> None:
    if sum(map(math.prod, shapes)) > MAX_VECTOR_VALUES:
        raise PolicyError(
            f"{policy.path} takes or gives over {MAX_VECTOR_VALUES:,} values a call, too many for "
            "test vectors.\nLeave --json out."
        )


def _declared(specs: Mapping[str, TensorSpec]) -> dict[str, Any]:
    return {
        name: {"dtype": spec.dtype.name, "shape": ["batch", *spec.shape]}
        for name, spec in specs.items()
    }


def _listed(arrays: Arrays) -> dict[str, Any]:
    return {
        name: {"dtype": array.dtype.name, "shape": array.shape, "data": array.ravel().tolist()}
        for name, array in arrays.items()
    }
