"""Giving a traced graph the names that were asked for, and nothing private or needless."""

import onnx
from torch import Tensor

from onnx_policy.errors import ExportError
from onnx_policy.folding import fold_shapes
from onnx_policy.network import Network, Tensors

IR_VERSION = 10


def finished(model: onnx.ModelProto, network: Network, batch: Tensors) -> onnx.ModelProto:
    """Return the model, which was traced from `network(batch)`, as a policy file holds it."""
    # torch names values after their operations, so an output called "mean" could clash with one.
    model = onnx.compose.add_prefix(model, "net/", rename_functions=False)
    model.ir_version = IR_VERSION
    graph = model.graph
    single = {name: tensor[:1] for name, tensor in batch.items()}
    for value, declared in zip(graph.input, _declarations(batch, single), strict=True):
        graph.node.insert(0, onnx.helper.make_node("Identity", [declared.name], [value.name]))
        value.CopyFrom(declared)
    outputs = _declarations(network(batch), network(single))
    for value, declared in zip(graph.output, outputs, strict=True):
        graph.node.append(onnx.helper.make_node("Identity", [value.name], [declared.name]))
        value.CopyFrom(declared)
    _drop_debug_notes(graph)
    fold_shapes(model, {name: tensor.numpy() for name, tensor in batch.items()})
    return model


def _declarations(several: Tensors, single: Tensors) -> list[onnx.ValueInfoProto]:
    """An axis is free if its length differs between a batch of several and a batch of one."""

    def declare(name: str, tensor: Tensor) -> onnx.ValueInfoProto:
        if tensor.ndim != single[name].ndim:
            raise ExportError(
                f"Output {name!r} loses an axis at batch size 1. Give squeeze() a dim."
            )
        lengths = zip(tensor.shape, single[name].shape, strict=True)
        shape = [many if many == one else "batch" if one == 1 else None for many, one in lengths]
        element = onnx.helper.np_dtype_to_tensor_dtype(tensor.numpy().dtype)
        return onnx.helper.make_tensor_value_info(name, element, shape)

    return [declare(name, tensor) for name, tensor in several.items()]


def _drop_debug_notes(graph: onnx.GraphProto) -> None:
    """Remove the exporter's stack traces, which hold the author's file paths and source code."""
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                _drop_debug_notes(attribute.g)
