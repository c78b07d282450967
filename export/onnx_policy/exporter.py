"""Turning a PyTorch module into a policy file."""

import contextlib
import inspect
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch.distributions import Distribution

from onnx_policy import metadata as policy_metadata
from onnx_policy import parity
from onnx_policy.checksum import sealed
from onnx_policy.errors import ExportError
from onnx_policy.files import replacing
from onnx_policy.network import Network, Tensors, batch_size
from onnx_policy.sessions import open_session
from onnx_policy.tensors import Arrays
from onnx_policy.tracing import trace_quickly, trace_symbolically
from onnx_policy.trials import Episode, trials, with_first_state

Values = NDArray[Any] | torch.Tensor

_TRACED_BATCH_SIZE = 3  # A batch of 1 would be traced as a constant.


def export(
    module: torch.nn.Module,
    example: Mapping[str, Values] | Values,
    path: str | os.PathLike[str],
    metadata: Mapping[str, Any] | None = None,
    *,
    state: Mapping[str, Values] | None = None,
    noise: Mapping[str, Sequence[int]] | None = None,
) -> None:
    """Write `module` as a policy file with a free batch size.

    Nothing at `path` is replaced until the new file has matched torch on the example, on fresh
    inputs at other batch sizes, and over many recurrent steps. The module is left as it was.

    Args:
        module: Called with the example, the state and the noise as keywords. It returns a dict or
            named tuple of tensors, or one tensor, which is named "output".
        example: A batch of real observations by input name, batch first. A lone array is named
            after the first parameter of `forward`. If that has none of the names, it gets the dict.
        path: The `.onnx` file to write.
        metadata: How to play the policy, as JSON values. `Policy.metadata` gives it back.
        state: One player's first recurrent state by input name, with no batch axis. The module
            returns the next value of "memory" as "next_memory".
        noise: The shapes, with no batch axis, of inputs that `Policy` fills with random float32
            from 0 up to 1, for a module that samples.

    Raises:
        ExportError: The module cannot be traced, or the file would compute something else.
    """
    noise = noise or {}
    with _exporting():
        first = _as_tensors(state or {})
        batch = {n: x for n, x in _as_batch(module, example).items() if n not in first}
        network = Network(module, first, _packing(module, list(batch), [*first, *noise]))
        for name, shape in noise.items():
            batch[name] = torch.rand(batch_size(batch), *shape)
        properties = policy_metadata.dump(metadata or {}, state=network.carried, noise=list(noise))
        model = _checked_graph(network, batch)
    with replacing(path) as draft:
        draft.write_bytes(sealed(model, properties))


def _checked_graph(network: Network, example: Tensors) -> onnx.ModelProto:
    parity.check_repeatable(network, example)
    answers = list(trials(network, example))
    rows = torch.arange(_TRACED_BATCH_SIZE) % batch_size(example)
    traced = with_first_state(network, {name: x[rows] for name, x in example.items()})

    def checked(model: onnx.ModelProto) -> onnx.ModelProto:
        try:
            session = open_session(model.SerializeToString())
        except Exception as error:
            raise ExportError(f"ONNX Runtime cannot load the network: {error}") from error
        for episode, expected in answers:
            parity.check(network, episode, expected, _in_onnx(session, network, episode))
        return model

    with contextlib.suppress(ExportError):
        return checked(trace_quickly(network, traced))
    with contextlib.suppress(ExportError):
        return checked(trace_symbolically(network, traced, strict=True))
    return checked(trace_symbolically(network, traced, strict=False))


def _in_onnx(session: Any, network: Network, episode: Episode) -> Arrays:
    names = [output.name for output in session.get_outputs()]
    inputs = {name: x.numpy() for name, x in with_first_state(network, episode[0]).items()}
    steps = []
    for batch in episode:
        inputs |= {name: tensor.numpy() for name, tensor in batch.items()}
        try:
            steps.append(dict(zip(names, session.run(names, inputs), strict=True)))
        except Exception as error:
            raise ExportError(
                f"The exported network does not run at batch size {batch_size(batch)}: {error}"
            ) from error
        inputs |= {name: steps[-1][following] for name, following in network.carried.items()}
    return {name: np.stack([step[name] for step in steps]) for name in names}


@contextlib.contextmanager
def _exporting() -> Iterator[None]:
    """Leave torch's random numbers as they were, so that an export does not change a training."""
    validates = Distribution._validate_args  # Such checks branch on values, which stops a trace.
    Distribution.set_default_validate_args(False)
    try:
        with torch.no_grad(), torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)
            yield
    finally:
        Distribution.set_default_validate_args(validates)


def _as_batch(module: torch.nn.Module, example: Mapping[str, Values] | Values) -> Tensors:
    if isinstance(example, np.ndarray | torch.Tensor):
        example = {next(iter(inspect.signature(module.forward).parameters)): example}
    if isinstance(example, Mapping) and not any(isinstance(x, Mapping) for x in example.values()):
        batch = _as_tensors(example)
        sizes = {len(tensor) if tensor.ndim else 0 for tensor in batch.values()}
        if len(sizes) == 1 and 0 not in sizes:
            return batch
    raise ExportError(
        "The example must be an array, or a flat dict of arrays that share a first axis, the batch."
    )


def _packing(
    module: torch.nn.Module, names: list[str], others: list[str]
) -> tuple[str, list[str]] | None:
    """Recognise `forward(self, observation)`, which takes the whole dict."""
    parameters = inspect.signature(module.forward).parameters
    if parameters.keys() & names or any(p.kind is p.VAR_KEYWORD for p in parameters.values()):
        return None
    return next(((name, names) for name in parameters if name not in others), None)


def _as_tensors(values: Mapping[str, Values]) -> Tensors:
    return {
        name: x.detach().cpu() if isinstance(x, torch.Tensor) else torch.from_numpy(np.array(x))
        for name, x in values.items()
    }
