"""Turning a PyTorch module into a policy file."""

import copy
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray

from onnx_policy import metadata as policy_metadata
from onnx_policy.errors import ExportError, PolicyError
from onnx_policy.files import replacing
from onnx_policy.runtime import Policy
from onnx_policy.tracing import trace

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
    properties = policy_metadata.dump(metadata or {})
    module = _copy(module).cpu().eval()
    pair = _resized(batch, 2)  # A batch of 1 would be traced as a constant.
    model = trace(module, pair, output_names=list(_run(module, pair)))
    onnx.helper.set_model_props(model, properties)
    with replacing(path) as draft:
        draft.write_bytes(model.SerializeToString())
        try:
            policy = Policy(draft, device="cpu")
        except PolicyError as error:
            raise ExportError(f"ONNX Runtime cannot load the network: {error.__cause__}") from error
        size = _size(batch)
        for other_size in (size, 1, size + 3):
            _check_parity(module, policy, _resized(batch, other_size))


def _as_batch(example: Mapping[str, NDArray[Any] | torch.Tensor]) -> Batch:
    if isinstance(example, Mapping):
        batch = {
            name: x.detach().cpu() if isinstance(x, torch.Tensor) else torch.from_numpy(np.array(x))
            for name, x in example.items()
        }
        sizes = {len(tensor) if tensor.ndim else 0 for tensor in batch.values()}
        if len(sizes) == 1 and 0 not in sizes:
            return batch
    raise ExportError("The example must be a dict of arrays that share their first axis, a batch.")


def _copy(module: torch.nn.Module) -> torch.nn.Module:
    """`deepcopy` alone refuses a module that has kept a result of its last call."""
    results = {
        id(value): value.detach().clone()
        for part in module.modules()
        for value in vars(part).values()
        if isinstance(value, torch.Tensor) and not value.is_leaf
    }
    return copy.deepcopy(module, results)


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
    if not (isinstance(outputs, Mapping) and all(map(torch.is_tensor, outputs.values()))):
        raise ExportError("forward() must return a tensor, or a dict of nothing but tensors.")
    if shared := outputs.keys() & batch.keys():
        raise ExportError(f"An input and an output are both called {shared.pop()!r}. Rename one.")
    return dict(outputs)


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
