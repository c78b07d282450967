"""Turning a PyTorch module into a policy file."""

import contextlib
import copy
import logging
import os
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray

from onnx_policy import metadata as policy_metadata
from onnx_policy.errors import ExportError, PolicyError
from onnx_policy.files import replacing
from onnx_policy.runtime import Policy

OPSET = 18
IR_VERSION = 10
TOLERANCE = 1e-3
"""The largest error allowed in a float output, as a share of its largest value (at least 1)."""

Batch = dict[str, torch.Tensor]


def export(
    module: torch.nn.Module,
    example: Mapping[str, NDArray[Any] | torch.Tensor],
    path: str | os.PathLike[str],
    metadata: Mapping[str, Any] | None = None,
) -> None:
    """Write `module` as a policy file with a free batch size.

    Nothing at `path` is replaced until the new file has matched torch on the example, at its
    own batch size and at two others. The module is left as it was.

    Args:
        module: Called as `module(**example)`. It returns a dict of tensors, or one tensor,
            which is named "output".
        example: A batch of real observations by input name, batch first.
        path: The `.onnx` file to write.
        metadata: How to play the policy, as JSON values. `Policy.metadata` gives it back.

    Raises:
        ExportError: The module cannot be traced, or the file would compute something else.
    """
    batch = _as_batch(example)
    module = copy.deepcopy(module).cpu().eval()
    model = _trace(module, batch)
    onnx.helper.set_model_props(model, policy_metadata.dump(metadata or {}))
    with replacing(path) as draft:
        draft.write_bytes(model.SerializeToString())
        policy = Policy(draft, device="cpu")
        size = _size(batch)
        for other_size in (size, 1, size + 3):
            _check_parity(module, policy, _resized(batch, other_size))


def _as_batch(example: Mapping[str, NDArray[Any] | torch.Tensor]) -> Batch:
    if isinstance(example, Mapping):
        batch = {name: torch.as_tensor(array).detach().cpu() for name, array in example.items()}
        sizes = {len(tensor) if tensor.ndim else 0 for tensor in batch.values()}
        if len(sizes) == 1 and 0 not in sizes:
            return batch
    raise ExportError("The example must be a dict of arrays that share their first axis, a batch.")


def _size(batch: Batch) -> int:
    return len(next(iter(batch.values())))


def _resized(batch: Batch, size: int) -> Batch:
    rows = torch.arange(size) % _size(batch)
    return {name: tensor[rows] for name, tensor in batch.items()}


def _run(module: torch.nn.Module, batch: Batch) -> Batch:
    with torch.no_grad():
        outputs = module(**batch)
    if isinstance(outputs, torch.Tensor):
        return {"output": outputs}
    if not isinstance(outputs, Mapping):
        raise ExportError(
            f"forward() returned a {type(outputs).__name__}. Return a tensor or a dict of tensors."
        )
    return dict(outputs)


class _ByPosition(torch.nn.Module):
    """One plain signature for the tracer, whichever way the module takes its keywords."""

    def __init__(self, module: torch.nn.Module, names: list[str]) -> None:
        super().__init__()
        self.module, self.names = module, names

    def forward(self, tensors: list[torch.Tensor]) -> Any:
        return self.module(**dict(zip(self.names, tensors, strict=True)))


def _trace(module: torch.nn.Module, batch: Batch) -> onnx.ModelProto:
    batch = _resized(batch, 2)  # A batch of 1 would be taken for a constant.
    output_names = list(_run(module, batch))
    batch_axis = {0: torch.export.Dim("batch")}
    try:
        with _quiet_exporter():
            program = torch.onnx.export(
                _ByPosition(module, list(batch)).eval(),
                (list(batch.values()),),
                input_names=list(batch),
                output_names=output_names,
                dynamic_shapes=([batch_axis] * len(batch),),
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
    model: onnx.ModelProto = program.model_proto
    model.ir_version = IR_VERSION
    _drop_debug_notes(model.graph)
    return model


def _drop_debug_notes(graph: onnx.GraphProto) -> None:
    """Remove the exporter's stack traces, which hold the author's file paths and source code."""
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                _drop_debug_notes(attribute.g)


def _check_parity(module: torch.nn.Module, policy: Policy, batch: Batch) -> None:
    where = f"at batch size {_size(batch)}"
    try:
        found = policy({name: tensor.numpy() for name, tensor in batch.items()})
    except PolicyError as error:
        raise ExportError(f"The exported network does not run {where}: {error}") from error
    for name, tensor in _run(module, batch).items():
        expected = tensor.numpy()
        if found[name].shape != expected.shape:
            raise ExportError(
                f"Output {name!r} has shape {found[name].shape} in ONNX and {expected.shape} in "
                f"torch {where}. Nothing was written."
            )
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
        allowed = TOLERANCE * scale if tensor.is_floating_point() else 0
        if not np.allclose(found[name], expected, rtol=0, atol=allowed):
            worst = np.abs(found[name].astype(float) - expected).max()
            raise ExportError(
                f"Output {name!r} differs from torch by {worst:.3g} {where}. Nothing was written.\n"
                "Look in forward() for randomness, NaNs or state kept between calls."
            )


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
