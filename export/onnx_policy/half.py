"""Making an fp16 copy of a policy, for a GPU's tensor cores."""

import itertools
import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from onnx_policy import metadata
from onnx_policy.checksum import sealed
from onnx_policy.errors import ExportError
from onnx_policy.files import replacing
from onnx_policy.rewriting import has_branches, set_nodes, values_in
from onnx_policy.runtime import Policy
from onnx_policy.tensors import Arrays, misfit, zeros

_HEAVY = {"Conv", "ConvTranspose", "Gemm", "MatMul"}
_LIGHT = {"Add", "AveragePool", "Flatten", "GlobalAveragePool", "MaxPool", "Relu", "Reshape"}
_LARGEST = 2048.0  # fp16 counts in ones up to here, and overflows at 32 times as much.
_SAME_BUTTON = 0.01

Action = Callable[[Arrays], NDArray[Any]]


def to_fp16(
    source: str | os.PathLike[str],
    path: str | os.PathLike[str],
    observations: Mapping[str, NDArray[Any]],
    action: Action | None = None,
) -> float:
    """Write an fp16 copy of the policy `source`, and return how often it takes the same action.

    Convolutions and matrix products change, with the simple layers that follow them, unless they
    meet large values, as raw audio has. Inputs and outputs keep their types.

    Args:
        observations: Real ones, batch first. A recurrent policy takes them as one player's steps.
        action: Gives the action from a dict of outputs. By default that is `buttons` or `action`,
            or else the best of `probabilities`, `logits` or `q_values`.
    """
    original = Policy(source, "cpu", seed=0)
    if problem := misfit(original.inputs, observations):
        raise ExportError(problem)
    action = action or _usual_action(original)
    model = onnx.load(source, format="protobuf")
    if "fp16" in original.metadata or has_branches(model.graph):
        raise ExportError(f"{source} is fp16 already, or has branches. Use it as it is.")
    count = len(observations[next(iter(original.inputs))])
    steps = [{n: observations[n][i : i + 1] for n in original.inputs} for i in range(count)]
    blank = zeros(original.state | original.noise, 1)
    _halve(model.graph, _largest_values(model, [step | blank for step in steps]))
    with replacing(path) as draft:
        draft.write_bytes(sealed(model, metadata.dump(original.metadata)))
        halved = Policy(draft, "cpu", seed=0)
        pairs = [(action(original(step)), action(halved(step))) for step in steps]
        agreement = float(np.mean([np.allclose(*pair, 0, _SAME_BUTTON) for pair in pairs]))
        report = {"agreement": agreement, "observations": count}
        draft.write_bytes(sealed(model, metadata.dump(original.metadata, fp16=report)))
    return agreement


def _largest_values(model: onnx.ModelProto, feeds: list[Arrays]) -> dict[str, float]:
    """The largest magnitude in each float32 tensor of the nodes that might be halved."""
    nodes = [node for node in model.graph.node if node.op_type in _HEAVY | _LIGHT]
    weights = {
        tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer
    }
    names = {name for node in nodes for name in (*node.input, *node.output) if name}
    largest: dict[str, float] = {}
    for values in itertools.chain([weights], values_in(model, names - weights.keys(), feeds)):
        for name, array in values.items():
            if array.dtype == np.float32:
                largest[name] = float(np.abs(array).max(initial=largest.get(name, 0)))
    return largest


def _halve(graph: onnx.GraphProto, largest: dict[str, float]) -> None:
    weights = {tensor.name: tensor for tensor in graph.initializer}
    nodes: list[onnx.NodeProto] = []
    halves: dict[str, str] = {}

    def half_of(name: str) -> str:
        if name not in halves:
            halves[name] = f"fp16/{name}"
            if name in weights:
                array = onnx.numpy_helper.to_array(weights[name]).astype(np.float16)
                graph.initializer.append(onnx.numpy_helper.from_array(array, halves[name]))
            else:
                nodes.append(_cast(name, halves[name], onnx.TensorProto.FLOAT16))
        return halves[name]

    for node in graph.node:
        result = node.output[0]
        floats = [name for name in (*node.input, result) if name in largest]
        gains = node.op_type in _HEAVY or (node.op_type in _LIGHT and node.input[0] in halves)
        if gains and result in largest and all(largest[name] <= _LARGEST for name in floats):
            node.input[:] = [half_of(name) if name in largest else name for name in node.input]
            node.output[0] = halves[result] = f"fp16/{result}"
            nodes += [node, _cast(halves[result], result, onnx.TensorProto.FLOAT)]
        else:
            nodes.append(node)
    set_nodes(graph, nodes)  # This drops each cast back that nothing reads.


def _cast(source: str, target: str, element: int) -> onnx.NodeProto:
    return onnx.helper.make_node("Cast", [source], [target], to=element)


def _usual_action(policy: Policy) -> Action:
    if chosen := [name for name in ("buttons", "action") if name in policy.outputs]:
        return lambda outputs: outputs[chosen[0]]
    if scores := [n for n in ("probabilities", "logits", "q_values") if n in policy.outputs]:
        return lambda outputs: np.asarray(outputs[scores[0]].argmax(axis=-1))
    raise ExportError(
        f"It is not clear which of {', '.join(policy.outputs)} gives the action.\n"
        "Pass as action= a function from the dict of outputs to the action."
    )
