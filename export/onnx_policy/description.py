"""All that another runtime needs to know of a policy, as JSON values."""

from collections.abc import Mapping
from typing import Any

from onnx_policy import reading
from onnx_policy.metadata import strict_json
from onnx_policy.runtime import Policy
from onnx_policy.tensors import Arrays, TensorSpec, random_batch, zeros

_STEPS = 2  # The second starts from the state that the first gave.


def describe(policy: Policy) -> dict[str, Any]:
    """Return the metadata, every tensor of the file itself, and test vectors from the CPU."""
    outputs = reading.specs(policy.session.get_outputs(), policy.path)
    state, vectors = zeros(policy.state, 1), []
    for step in range(_STEPS):
        feed = random_batch(policy.inputs | policy.noise, 1, seed=step) | state
        found = dict(zip(outputs, policy.session.run(None, feed), strict=True))
        state = {name: found[policy.metadata["state"][name]] for name in state}
        vectors.append({"inputs": _listed(feed), "outputs": _listed(found)})
    description = {
        "inputs": _declared(policy.inputs | policy.state | policy.noise),
        "outputs": _declared(outputs),
        "metadata": policy.metadata,
        "test_vectors": vectors,
    }
    return dict(strict_json(description))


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
