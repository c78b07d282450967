"""Running a policy file."""

import contextlib
import os
import timeit
from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import numpy as np
import onnxruntime as ort
from numpy.typing import NDArray

from onnx_policy import metadata
from onnx_policy.errors import PolicyError
from onnx_policy.memory import Memory
from onnx_policy.sessions import Device, open_on_cpu, open_on_cuda
from onnx_policy.tensors import Arrays, TensorSpec, misfit, zeros

MAX_FILE_BYTES = 2**31  # Protocol Buffers, and so a self-contained ONNX file, can hold no more.


class Policy:
    """A policy file, ready to be called on a dict of arrays, batch first.

    Attributes:
        path: The file that it came from.
        metadata: How to play it, as given to `export`.
        inputs: The `TensorSpec` of each input, by name.
        outputs: The same for the outputs.
        state: The same for its recurrent state, which it keeps for each player.
        device: Where it runs. "auto" times one decision on each device that works, and keeps
            the faster.
    """

    def __init__(
        self, path: str | os.PathLike[str], device: Device = "auto", *, seed: int | None = None
    ) -> None:
        if device not in get_args(Device):
            raise PolicyError(f"Unknown device {device!r}. Use 'auto', 'cpu' or 'cuda'.")
        self.path = Path(path)
        model = _read(self.path)
        self._session = open_on_cpu(model, str(path))
        self.metadata = metadata.load(self._session.get_modelmeta().custom_metadata_map, str(path))
        self.inputs = {node.name: _spec(node) for node in self._session.get_inputs()}
        self.outputs = {node.name: _spec(node) for node in self._session.get_outputs()}
        carried = self.metadata.get("state", {})
        self.state = {name: self.inputs.pop(name) for name in carried}
        for name in carried.values():
            del self.outputs[name]
        self._output_names = [*self.outputs, *carried.values()]
        self._memory = Memory(self.state)
        self._noise = {name: self.inputs.pop(name) for name in self.metadata.get("noise", ())}
        self._random = np.random.default_rng(seed)

        on_cpu = self._session
        if device == "cuda":
            self._session = open_on_cuda(model)
        elif device == "auto":
            with contextlib.suppress(PolicyError):
                self._session = min(open_on_cuda(model), on_cpu, key=self._seconds_per_call)
        self.device = "cpu" if self._session is on_cpu else "cuda"

    def __call__(
        self, inputs: Mapping[str, NDArray[Any]], players: Sequence[Hashable] | None = None
    ) -> Arrays:
        """Return the outputs by name. Entries that the policy does not take are ignored.

        `players` says whose state goes with each row. By default they are 0, 1, 2 and so on.
        """
        if problem := misfit(self.inputs, inputs):
            raise PolicyError(problem)
        feed = {name: inputs[name] for name in self.inputs}
        size = len(next(iter(feed.values())))
        if players is not None and len(players) != size:
            raise PolicyError(f"Give a player for each of the {size} rows, not {len(players)}.")
        if self.state:
            feed |= self._memory.recall(range(size) if players is None else players)
        for name, spec in self._noise.items():
            feed[name] = self._random.random((size, *spec.shape), np.float32)
        try:
            arrays = self._session.run(self._output_names, feed)
        except Exception as error:
            raise PolicyError(f"{self.path} failed: {error}") from error
        self._memory.batch = dict(zip(self.state, arrays[len(self.outputs) :], strict=True))
        return dict(zip(self.outputs, arrays, strict=False))

    def reset(self, *players: Hashable) -> None:
        """Make these players start afresh, as at a new episode. With none given, all do."""
        self._memory.forget(players)

    def require_game(self, game: str) -> None:
        """Raise `PolicyError` unless the file says that it plays `game`."""
        found = self.metadata.get("game")
        if found != game:
            what = f"a {found} policy" if found else "a policy that names no game"
            raise PolicyError(f"{self.path} is {what}. Give a {game} policy.")

    def _seconds_per_call(self, session: ort.InferenceSession) -> float:
        blank = zeros(self.inputs | self.state | self._noise, 1)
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
