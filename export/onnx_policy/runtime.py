"""Running a policy file."""

import contextlib
import os
import timeit
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
import onnxruntime as ort
from numpy.typing import NDArray

from onnx_policy import metadata
from onnx_policy.errors import PolicyError
from onnx_policy.sessions import Device, open_on_cpu, open_on_cuda

MAX_FILE_BYTES = 2**31  # Protocol Buffers, and so a self-contained ONNX file, can hold no more.


class TensorSpec(NamedTuple):
    """The shape, without the batch axis, and the type of an input or output."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def __str__(self) -> str:
        return f"{self.dtype} ({', '.join(map(str, ('batch', *self.shape)))})"


class Policy:
    """A policy file, ready to be called on a dict of arrays, batch first.

    Attributes:
        path: The file that it came from.
        metadata: How to play it, as given to `export`.
        inputs: The `TensorSpec` of each input, by name.
        outputs: The same for the outputs.
        device: Where it runs. "auto" times one decision on each device that works, and keeps
            the faster.
    """

    def __init__(self, path: str | os.PathLike[str], device: Device = "auto") -> None:
        if device not in get_args(Device):
            raise PolicyError(f"Unknown device {device!r}. Use 'auto', 'cpu' or 'cuda'.")
        self.path = Path(path)
        model = _read(self.path)
        self._session = open_on_cpu(model, str(path))
        self.metadata = metadata.load(self._session.get_modelmeta().custom_metadata_map, str(path))
        self.inputs = {node.name: _spec(node) for node in self._session.get_inputs()}
        self.outputs = {node.name: _spec(node) for node in self._session.get_outputs()}
        self._output_names = list(self.outputs)

        on_cpu = self._session
        if device == "cuda":
            self._session = open_on_cuda(model)
        elif device == "auto":
            with contextlib.suppress(PolicyError):
                self._session = min(open_on_cuda(model), on_cpu, key=self._seconds_per_call)
        self.device = "cpu" if self._session is on_cpu else "cuda"

    def __call__(self, inputs: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        """Return the outputs by name. Entries that the policy does not take are ignored."""
        try:
            arrays = self._session.run(self._output_names, {n: inputs[n] for n in self.inputs})
        except Exception as error:
            # ONNX Runtime checks the inputs anyway, so only a failure pays for a diagnosis.
            raise PolicyError(self._diagnose(inputs) or f"{self.path} failed: {error}") from error
        return dict(zip(self._output_names, arrays, strict=True))

    def require_game(self, game: str) -> None:
        """Raise `PolicyError` unless the file says that it plays `game`."""
        found = self.metadata.get("game")
        if found != game:
            what = f"a {found} policy" if found else "a policy that names no game"
            raise PolicyError(f"{self.path} is {what}. Give a {game} policy.")

    def _diagnose(self, inputs: Mapping[str, NDArray[Any]]) -> str | None:
        if not isinstance(inputs, Mapping):
            return f"Call a policy with a dict of arrays, named {', '.join(self.inputs)}."
        for name, spec in self.inputs.items():
            if name not in inputs:
                return f"The policy needs an input called {name!r}: {spec}."
            array = np.asarray(inputs[name])
            if array.ndim == 0 or TensorSpec(array.shape[1:], array.dtype) != spec:
                return f"Input {name!r} must be {spec}, not {array.dtype} {array.shape}."
        sizes = {name: len(inputs[name]) for name in self.inputs}
        if len(set(sizes.values())) > 1:
            return f"All inputs must have the same batch size, not {sizes}."
        return None

    def _seconds_per_call(self, session: ort.InferenceSession) -> float:
        blank = {name: np.zeros((1, *spec.shape), spec.dtype) for name, spec in self.inputs.items()}
        return min(timeit.repeat(lambda: session.run(None, blank), number=1, repeat=10))


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise PolicyError(f"There is no policy file at {path}. Give the path of a .onnx file.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise PolicyError(f"{path} is over 2 GiB, which no policy is. Give a .onnx file.")
    return path.read_bytes()


def _spec(node: ort.NodeArg) -> TensorSpec:
    element = node.type.removeprefix("tensor(").removesuffix(")")
    return TensorSpec(tuple(node.shape[1:]), np.dtype("float32" if element == "float" else element))
