"""Giving a traced graph the names that were asked for, and nothing private or needless."""

import onnx
import torch

from onnx_policy.folding import fold_shapes
from onnx_policy.network import Tensors

IR_VERSION = 10


def finished(model: onnx.ModelProto, inputs: Tensors, outputs: Tensors) -> onnx.ModelProto:
    """Return the model with the names, shapes and types of these batches, but for their size."""
    # torch names values after their operations, so an output called "mean" could clash with one.
    model = onnx.compose.add_prefix(model, "net/", rename_functions=False)
    model.ir_version = IR_VERSION
    _name_ends(model.graph, inputs, outputs)
    _drop_debug_notes(model.graph)
    fold_shapes(model, {name: tensor.numpy() for name, tensor in inputs.items()})
    return model


def _name_ends(graph: onnx.GraphProto, inputs: Tensors, outputs: Tensors) -> None:
    for value, (name, tensor) in zip(graph.input, inputs.items(), strict=True):
        graph.node.insert(0, onnx.helper.make_node("Identity", [name], [value.name]))
        value.CopyFrom(_declaration(name, tensor))
    for value, (name, tensor) in zip(graph.output, outputs.items(), strict=True):
        graph.node.append(onnx.helper.make_node("Identity", [value.name], [name]))
        value.CopyFrom(_declaration(name, tensor))


def _declaration(name: str, tensor: torch.Tensor) -> onnx.ValueInfoProto:
    element = onnx.helper.np_dtype_to_tensor_dtype(tensor.numpy().dtype)
    return onnx.helper.make_tensor_value_info(name, element, ["batch", *tensor.shape[1:]])


def _drop_debug_notes(graph: onnx.GraphProto) -> None:
    """Remove the exporter's stack traces, which hold the author's file paths and source code."""
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                _drop_debug_notes(attribute.g)
