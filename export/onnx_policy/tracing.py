"""Getting an ONNX graph out of torch, in a quick way and in a thorough one."""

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
from onnx_policy.finishing import finished
from onnx_policy.network import Network, Tensors

OPSET = 18


def trace_quickly(network: Network, batch: Tensors) -> onnx.ModelProto:
    """Return the graph of one call, by TorchScript. That is fifty times as fast as torch.export."""
    names, file = [f"input_{index}" for index in range(len(batch))], io.BytesIO()
    module = _ByPosition(network, list(batch)).eval()
    # The exporter switches on a log that would print the whole graph if it failed.
    module.register_forward_pre_hook(lambda *_: torch._C._jit_set_onnx_log_enabled(False))
    try:
        with _quiet_exporter(), _UnflattenByReshape():
            with _NoPeeking():
                network(batch)
            torch.onnx.export(
                module,
                (list(batch.values()),),
                file,  # type: ignore[arg-type]
                input_names=names,
                dynamic_axes={name: {0: "batch"} for name in names},
                opset_version=OPSET,
                dynamo=False,
            )
        return finished(onnx.load_from_string(file.getvalue()), network, batch)
    except Exception as error:
        raise ExportError(f"TorchScript could not trace the network: {error}") from error


def trace_symbolically(network: Network, batch: Tensors, strict: bool) -> onnx.ModelProto:
    """Return the graph by torch.export, which knows more operations.

    Its `strict` mode follows `len(x)`, and its other mode takes more kinds of Python.
    """
    try:
        from onnxscript import optimizer  # It takes a second, which most exports are spared.
    except ModuleNotFoundError as error:
        raise ExportError(
            f"Exporting this network needs {error.name}, from the `train` extra.\n"
            "Run: pip install onnxscript"
        ) from error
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
                optimize=False,  # Its rewrites take the 1e-9 in `x / (y + 1e-9)` for a zero.
                verbose=False,
            )
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise ExportError(
            f"torch could not trace {type(network.module).__name__}: {cause}\n"
            "forward() must not branch on its inputs' values or depend on the batch size."
        ) from error
    assert program is not None
    optimizer.fold_constants(program.model, onnx_shape_inference=True)
    optimizer.remove_unused_nodes(program.model)
    return finished(program.model_proto, network, batch)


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


class _UnflattenByReshape(TorchFunctionMode):
    """After its own translation of `unflatten`, TorchScript takes the batch size for a constant."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func.__name__ == "unflatten" and not kwargs:
            tensor, axis, sizes = args
            axis %= tensor.ndim
            return tensor.reshape(*tensor.shape[:axis], *sizes, *tensor.shape[axis + 1 :])
        return func(*args, **(kwargs or {}))


class _ByPosition(torch.nn.Module):
    """One plain signature for the tracers."""

    def __init__(self, network: Network, names: list[str]) -> None:
        super().__init__()
        self.network, self.names = network, names

    def forward(self, tensors: list[torch.Tensor]) -> tuple[torch.Tensor, ...]:
        return tuple(self.network(dict(zip(self.names, tensors, strict=True))).values())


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
