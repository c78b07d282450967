"""Named tensors with a few notes, in a safetensors file: how learners store what they must keep."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from onnx_policy.files import replacing
from playsense.errors import UsageError

Tensors = dict[str, Tensor]

_VERSION = "format_version"


def write_tensors(path: Path, tensors: Mapping[str, Tensor], version: int, **notes: str) -> None:
    """Write the file at one stroke."""
    packed = {name: tensor.detach().contiguous() for name, tensor in tensors.items()}
    with replacing(path) as draft:
        try:
            safetensors.torch.save_file(packed, draft, {_VERSION: str(version), **notes})
        except safetensors.SafetensorError as error:
            raise UsageError(
                f"{path} could not be written: {error}\nMake room, and run the command again."
            ) from error


@contextlib.contextmanager
def reading_tensors(
    path: Path, version: int, remedy: str
) -> Iterator[tuple[Tensors, dict[str, str]]]:
    """Yield the tensors and the notes. If the block finds one missing or unfit, that is damage."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            notes, tensors = file.metadata(), {n: file.get_tensor(n) for n in file.keys()}  # noqa: SIM118
        if int(notes[_VERSION]) > version:
            raise UsageError(f"{path} was written by a newer playsense. Upgrade to resume it.")
        yield tensors, notes
    except UsageError:
        raise
    except (
        *(safetensors.SafetensorError, FileNotFoundError),
        *(LookupError, TypeError, ValueError, RuntimeError),
    ) as error:
        raise UsageError(
            f"{path} is damaged, or is not a checkpoint of this run. {remedy}"
        ) from error


def prefixed(**parts: Mapping[str, Tensor]) -> Tensors:
    """Join groups of tensors under names such as "network.weight"."""
    return {f"{part}.{name}": x for part, group in parts.items() for name, x in group.items()}


def under(part: str, tensors: Mapping[str, Tensor]) -> Tensors:
    """Return one of the groups that `prefixed` joined."""
    start = f"{part}."
    return {name.removeprefix(start): x for name, x in tensors.items() if name.startswith(start)}


def moments_of(optimiser: torch.optim.Optimizer) -> Tensors:
    """Return what an optimiser carries from one step to the next."""
    return prefixed(**{str(index): x for index, x in optimiser.state_dict()["state"].items()})


def restore_moments(optimiser: torch.optim.Optimizer, moments: Mapping[str, Tensor]) -> None:
    """Undo `moments_of`."""
    state = optimiser.state_dict()
    for key, tensor in moments.items():
        index, name = key.split(".")
        state["state"].setdefault(int(index), {})[name] = tensor.clone()
    optimiser.load_state_dict(state)
