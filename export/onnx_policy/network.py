"""A private copy of the caller's module, behind the one signature that a policy file has."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from onnx_policy.errors import ExportError

Tensors = dict[str, Tensor]
ModuleT = TypeVar("ModuleT", bound=torch.nn.Module)

STARTED = "started"


class Network(torch.nn.Module):
    """Named tensors in and out, with state that starts as zeros.

    Args:
        packing: A parameter of `forward` that takes a dict, and the inputs that go in it.

    Attributes:
        start: One player's first state.
        carried: For each input that is state, the output that gives its next value.
    """

    def __init__(
        self, module: torch.nn.Module, state: Tensors, packing: tuple[str, list[str]] | None = None
    ) -> None:
        super().__init__()
        self._packing = packing
        self.module = copied(module).cpu()
        # A player's runtime need know no first state but zeros: a flag brings in any other.
        self.seeds = {name: tensor for name, tensor in state.items() if tensor.any()}
        self.start = {name: torch.zeros_like(tensor) for name, tensor in state.items()}
        if self.seeds:
            self.start[STARTED] = torch.zeros(())
        self.carried = {name: f"next_{name}" for name in self.start}
        self.eval()

    def forward(self, inputs: Tensors) -> Tensors:
        given: dict[str, Any] = dict(inputs)
        flag = {}
        if self.seeds:
            started = given.pop(STARTED)
            flag[self.carried[STARTED]] = torch.ones_like(started)
            for name, seed in self.seeds.items():
                is_new = started.reshape(-1, *[1] * seed.ndim) == 0
                given[name] = torch.where(is_new, seed, given[name])
        if self._packing:
            parameter, names = self._packing
            given[parameter] = {name: given.pop(name) for name in names}
        outputs = _named(self.module(**given)) | flag
        if shared := outputs.keys() & inputs.keys():
            raise ExportError(
                f"An input and an output are both called {shared.pop()!r}. Rename one."
            )
        return outputs

    def check_state(self, inputs: Tensors, outputs: Tensors) -> None:
        """Refuse outputs that do not carry the state on."""
        for name, following in self.carried.items():
            wanted = _described(inputs[name])
            found = _described(outputs[following]) if following in outputs else "nothing"
            if found != wanted:
                raise ExportError(
                    f"forward() must return the next value of the state {name!r} as "
                    f"{following!r}, batch first: {wanted}. It returns {found}."
                )


def batch_size(batch: Mapping[str, Tensor]) -> int:
    """Return the length of the first axis, which all the tensors share."""
    return len(next(iter(batch.values())))


def copied(module: ModuleT) -> ModuleT:
    """Return a deep copy. `deepcopy` alone refuses a module that has kept a result of a call."""
    try:
        with _CopyingResults():
            return copy.deepcopy(module)
    except TypeError as error:
        raise ExportError(
            f"{type(module).__name__} cannot be copied: {error}.\n"
            "Export a module that holds only the network."
        ) from error


class _CopyingResults(TorchFunctionMode):
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **(kwargs or {}))


def _named(outputs: object) -> Tensors:
    if isinstance(outputs, Tensor):
        return {"output": outputs}
    if isinstance(outputs, tuple) and hasattr(outputs, "_asdict"):
        outputs = outputs._asdict()
    elif isinstance(outputs, Sequence):
        outputs = {f"output_{index}": output for index, output in enumerate(outputs)}
    if not (isinstance(outputs, Mapping) and all(map(torch.is_tensor, outputs.values()))):
        raise ExportError(
            "forward() must return a tensor, or a dict or tuple of nothing but tensors."
        )
    return dict(outputs)


def _described(tensor: Tensor) -> str:
    return f"{tensor.dtype} {tuple(tensor.shape)}"
