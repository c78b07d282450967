"""The inputs on which an export is checked, and what torch makes of them."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from onnx_policy.errors import ExportError
from onnx_policy.network import Network, Tensors, batch_size
from onnx_policy.tensors import Arrays

RECURRENT_STEPS = 64

Episode = Sequence[Tensors]


def trials(network: Network, example: Tensors) -> Iterator[tuple[Episode, Arrays]]:
    """Yield the example, then fresh inputs at other batch sizes, each with torch's outputs."""
    yield [example], in_torch(network, [example])
    for size, steps in [(1, 1), (7, 1), *([(2, RECURRENT_STEPS)] if network.carried else [])]:
        known = [_rows(example, size) for _ in range(steps)]
        episode = [{n: _varied(x, example[n]) for n, x in batch.items()} for batch in known]
        try:
            expected = in_torch(network, episode)
        except ExportError:  # It may rightly refuse a value that no game would give.
            episode, expected = known, in_torch(network, known)
        yield episode, expected


def _rows(example: Tensors, size: int) -> Tensors:
    rows = torch.randint(batch_size(example), (size,))
    return {name: tensor[rows] for name, tensor in example.items()}


def _varied(rows: Tensor, example: Tensor) -> Tensor:
    """Return the rows with half of their values drawn anew."""
    low, high = _range(example)
    if rows.is_floating_point():
        drawn = low + torch.rand(rows.shape) * (high - low)
    else:
        drawn = (low + torch.rand(rows.shape) * (high + 1 - low)).floor().minimum(high)
    return rows.where(torch.rand(rows.shape) < 0.5, drawn.to(rows.dtype))


def _range(example: Tensor) -> tuple[Tensor, Tensor]:
    """As wide as the example shows to be safe, since a value may be an index or a variance."""
    values = example.double().nan_to_num(0, 0, 0)
    is_signal = example.dtype in (torch.uint8, torch.int16)  # Pixels, or samples of sound.
    if not is_signal and (values != values[0]).any():
        return values.amin(dim=0), values.amax(dim=0)
    low, high = values.min(), values.max()
    if is_signal and low == high:
        limits = torch.iinfo(example.dtype)
        return torch.tensor(limits.min), torch.tensor(limits.max)
    return low, high + (example.is_floating_point() and bool(low == high))


def with_first_state(network: Network, batch: Tensors) -> Tensors:
    """Return the inputs of the first step of an episode."""
    size = batch_size(batch)
    return batch | {name: x.expand(size, *x.shape).clone() for name, x in network.start.items()}


def in_torch(network: Network, episode: Episode) -> Arrays:
    """Return each output, as (steps, batch, ...)."""
    inputs, steps = with_first_state(network, episode[0]), []
    for batch in episode:
        inputs |= batch
        try:
            outputs = network({name: tensor.clone() for name, tensor in inputs.items()})
        except ExportError:
            raise
        except Exception as error:
            raise ExportError(
                f"forward() fails in torch at batch size {batch_size(batch)}: {error!r}\n"
                f"It must take {', '.join(inputs)} by name, at any batch size."
            ) from error
        network.check_state(inputs, outputs)
        inputs |= {name: outputs[following] for name, following in network.carried.items()}
        steps.append(outputs)
    return {name: torch.stack([step[name] for step in steps]).numpy() for name in steps[0]}
