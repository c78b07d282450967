"""Getting an ONNX graph out of torch, with the names that were asked for and nothing private."""

import contextlib
import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import onnx
import torch

from onnx_policy.errors import ExportError

OPSET = 18
IR_VERSION = 10


def trace(
    module: torch.nn.Module, batch: Mapping[str, torch.Tensor], output_names: Sequence[str]
) -> onnx.ModelProto:
    """Return the graph of `module(**batch)`, with a free batch size."""
    try:
        with _quiet_exporter():
            program = torch.onnx.export(
                _ByPosition(module, list(batch)).eval(),
                (list(batch.values()),),
                dynamic_shapes=([{0: torch.export.Dim("batch")}] * len(batch),),
                opset_version=OPSET,
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().splitlines()[0]
        raise ExportError(
            f"torch could not trace {type(module).__name__}: {cause}\n"
            "forward() must not branch on its inputs' values or depend on the batch size."
        ) from error
    assert program is not None
    # torch names values after their operations, so an output called "mean" could clash with one.
    model = onnx.compose.add_prefix(program.model_proto, "net/", rename_functions=False)
    model.ir_version = IR_VERSION
    _name_ends(model.graph, list(batch), output_names)
    _drop_debug_notes(model.graph)
    return model


class _ByPosition(torch.nn.Module):
    """One plain signature for the tracer, whichever way the module takes its keywords."""

    def __init__(self, module: torch.nn.Module, names: list[str]) -> None:
        super().__init__()
        self.module, self.names = module, names

    def forward(self, tensors: list[torch.Tensor]) -> Any:
        return self.module(**dict(zip(self.names, tensors, strict=True)))


def _name_ends(graph: onnx.GraphProto, inputs: Sequence[str], outputs: Sequence[str]) -> None:
    for value, name in zip(graph.input, inputs, strict=True):
        graph.node.insert(0, onnx.helper.make_node("Identity", [name], [value.name]))
        value.name = name
    for value, name in zip(graph.output, outputs, strict=True):
        graph.node.append(onnx.helper.make_node("Identity", [value.name], [name]))
        value.name = name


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
