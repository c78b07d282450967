"""Working out at export the shape arithmetic that a traced graph would repeat at every call."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from onnx_policy.rewriting import has_branches, set_nodes, values_in
from onnx_policy.tensors import Arrays

_BATCH_SIZES = (2, 5)
_SHAPE_DEPENDS_ON_VALUES = {"Compress", "NonMaxSuppression", "NonZero", "Unique"}


def fold_shapes(model: onnx.ModelProto, example: Arrays) -> None:
    """Make constants of the shapes that are the same at two batch sizes, but for a -1."""
    graph = model.graph
    if has_branches(graph) or any(n.op_type in _SHAPE_DEPENDS_ON_VALUES for n in graph.node):
        return
    feeds = [
        {name: array[np.arange(size) % len(array)] for name, array in example.items()}
        for size in _BATCH_SIZES
    ]
    shapes = _from_shapes(graph)
    reshapes = {node.output[0]: node for node in graph.node if node.op_type == "Reshape"}
    try:
        small, large = values_in(model, shapes | reshapes.keys(), feeds)
    except Exception:
        return  # The check against torch reports a graph that fails.

    def constant(value: NDArray[Any]) -> str:
        name = f"folded/{len(graph.initializer)}"
        graph.initializer.append(onnx.numpy_helper.from_array(value, name))
        return name

    for name, node in reshapes.items():
        shape = np.array(small[name].shape, np.int64)
        varies = shape != large[name].shape
        if varies.sum() <= 1 and shape.all():
            node.input[1] = constant(np.where(varies, -1, shape))
            if earlier := reshapes.get(node.input[0]):
                node.input[0] = earlier.input[0]
    fixed = {n: constant(small[n]) for n in sorted(shapes) if np.array_equal(small[n], large[n])}
    for node in graph.node:
        node.input[:] = [fixed.get(name, name) for name in node.input]
    set_nodes(graph, list(graph.node))


def _from_shapes(graph: onnx.GraphProto) -> set[str]:
    """The tensors that depend on shapes, and on no input's values."""
    varying = {value.name for value in graph.input}
    found: set[str] = set()
    for node in graph.node:
        if node.op_type != "Shape" and varying.intersection(node.input):
            varying.update(node.output)
        elif node.op_type == "Shape" or found.intersection(node.input):
            found.update(node.output)
    return found
