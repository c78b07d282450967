"""Getting an ONNX graph out of torch, with the names that were asked for and nothing private."""

import contextlib
import io
import logging
import warnings
from collections.abc import Iterator
from typing import Any

import onnx
import torch
from torch.overrides import TorchFunctionMode

from onnx_policy.errors import ExportError
from onnx_policy.folding import fold_shapes
from onnx_policy.network import Network, Tensors

OPSET = 18
IR_VERSION = 10


def trace_quickly(network: Network, batch: Tensors) -> onnx.ModelProto:
    """Return the graph of one call, by TorchScript. That is fifty times as fast as torch.export."""
    names, file = [f"input_{index}" for index in range(len(batch))], io.BytesIO()
    try:
        with _quiet_exporter():
            with _NoPeeking():
                outputs = network(batch)
            torch.onnx.export(
                _ByPosition(network, list(batch)).eval(),
                (list(batch.values()),),
                file,  # type: ignore[arg-type]
                input_names=names,
                dynamic_axes={name: {0: "batch"} for name in names},
                opset_version=OPSET,
                dynamo=False,
            )
        return _finished(onnx.load_from_string(file.getvalue()), batch, outputs)
    except Exception as error:
        raise ExportError(f"TorchScript could not trace the network: {error}") from error


def trace_symbolically(network: Network, batch: Tensors, strict: bool) -> onnx.ModelProto:
    """Return the graph by torch.export, which knows more operations.

    Its `strict` mode follows `len(x)`, and its other mode takes more kinds of Python.
    """
    module, arguments = _ByPosition(network, list(batch)).eval(), (list(batch.values()),)
    shapes = ([{0: torch.export.Dim("batch")}] * len(batch),)
    try:
        with _quiet_exporter():
            program = torch.onnx.export(
                torch.export.export(module, arguments, dynamic_shapes=shapes, strict=True)
                if strict
                else module,
                arguments,
                dynamic_shapes=shapes,
                opset_version=OPSET,
                dynamo=True,
                verbose=False,
            )
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise ExportError(
            f"torch could not trace {type(network.module).__name__}: {cause}\n"
            "forward() must not branch on its inputs' values or depend on the batch size."
        ) from error
    assert program is not None
    return _finished(program.model_proto, batch, network(batch))


class _NoPeeking(TorchFunctionMode):
    """Stops Python from reading a tensor's values: TorchScript would take them for constants."""

    READS = frozenset(
        [
            "__array__",
            "__bool__",
            "__contains__",
            "__float__",
            "__index__",
            "__int__",
            "allclose",
            "equal",
            "is_nonzero",
            "item",
            "numpy",
            "tolist",
        ]
    )

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func.__name__ in self.READS:
            raise ExportError(f"forward() calls {func.__name__} on a tensor.")
        return func(*args, **(kwargs or {}))


class _ByPosition(torch.nn.Module):
    """One plain signature for the tracers."""

    def __init__(self, network: Network, names: list[str]) -> None:
        super().__init__()
        self.network, self.names = network, names

    def forward(self, tensors: list[torch.Tensor]) -> tuple[torch.Tensor, ...]:
        return tuple(self.network(dict(zip(self.names, tensors, strict=True))).values())


def _finished(model: onnx.ModelProto, inputs: Tensors, outputs: Tensors) -> onnx.ModelProto:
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


@contextlib.contextmanager
def _quiet_exporter() -> Iterator[None]:
    """Hide torch's notes on its own internals: the parity check is what judges the result."""
    previous = logging.root.manager.disable
    logging.disable(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(previous)
