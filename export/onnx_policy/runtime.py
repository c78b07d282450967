"""Running a policy file."""

import functools
import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from onnx_policy import metadata, reading
from onnx_policy.devices import Device, Devices
from onnx_policy.errors import PolicyError
from onnx_policy.gpu import Gpu
from onnx_policy.memory import Memory
from onnx_policy.sessions import Runner
from onnx_policy.tensors import Arrays, misfit

MAX_THREADS = 1024


class Policy:
    """A policy file, ready to be called on a dict of arrays, batch first.

    It can be sent to a spawned worker, which gets one of its own, with fresh state. Threads need
    one each.

    Args:
        device: "auto" times each batch size on each device that works, and keeps the faster.
        threads: How many to compute with on the CPU.
        seed: Fixes the choices of a policy that samples.

    Attributes:
        path: The file that it came from.
        metadata: How to play it, as given to `export`.
        inputs: The `TensorSpec` of each input that the caller gives, by name.
        outputs: The same for the outputs that the caller gets.
        state: The same for the recurrent state, which it keeps for each player.
        noise: The same for the random numbers that it draws.
        session: ONNX Runtime's own session on the CPU, which takes all of these.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        device: Device = "auto",
        *,
        threads: int = 1,
        seed: int | None = None,
    ) -> None:
        if device not in get_args(Device):
            raise PolicyError(f"Unknown device {device!r}. Use 'auto', 'cpu' or 'cuda'.")
        if not 1 <= threads <= MAX_THREADS:
            raise PolicyError(f"threads must be from 1 to {MAX_THREADS}, not {threads}.")
        if seed is not None and seed < 0:
            raise PolicyError(f"seed must be at least 0, not {seed}.")
        self.__setstate__((reading.read(Path(path)), Path(path), device, threads, seed))

    def __getstate__(self) -> tuple[bytes, Path, Device, int, int | None]:
        return self._origin

    def __setstate__(self, origin: tuple[bytes, Path, Device, int, int | None]) -> None:
        model, self.path, device, threads, seed = self._origin = origin
        self.session = session = reading.open_safely(model, self.path, threads)
        self.metadata = metadata.load(session.get_modelmeta().custom_metadata_map, self.path)
        all_inputs = reading.specs(session.get_inputs(), self.path)
        reading.check_inputs(all_inputs, self.path)
        all_outputs = reading.specs(session.get_outputs(), self.path)
        carried = metadata.state_in(self.metadata, all_inputs, all_outputs)
        self.outputs = {n: spec for n, spec in all_outputs.items() if n not in carried.values()}
        self.inputs = dict(all_inputs)
        self.state = {name: self.inputs.pop(name) for name in carried}
        self.noise = {n: self.inputs.pop(n) for n in metadata.noise_in(self.metadata, self.inputs)}
        if not self.inputs:
            raise PolicyError(f"{self.path} takes no observation. Export it again.")

        self._names = names = [*self.outputs, *carried.values()]
        # InferenceSession.run spends 5 microseconds on checks that `__call__` has made already.
        run = getattr(session, "_sess", session).run
        on_cpu = Runner("cpu", lambda feed: run(names, feed, None))
        open_gpu = functools.partial(Gpu, model, all_inputs, names, "fp16" in self.metadata)
        self._devices = Devices(device, on_cpu, open_gpu, all_inputs)
        self._checked_sizes: set[int] = set()
        self._memory = Memory(self.state)
        self._random = np.random.default_rng(seed)
        self._expect(batch_size=1)

    @property
    def device(self) -> str:
        """Where the last batch ran, "cpu" or "cuda". At first, where a batch of one will."""
        return self._runner.device

    @property
    def uses_cuda_graph(self) -> bool:
        """Whether that was by replaying a CUDA graph."""
        return self.device == "cuda" and not self.graph_obstacle

    @property
    def graph_obstacle(self) -> str | None:
        """Why it was not, if it ran on the GPU."""
        return self._runner.graph_obstacle

    def __call__(
        self, inputs: Mapping[str, NDArray[Any]], players: Sequence[Hashable] | None = None
    ) -> Arrays:
        """Return the outputs by name. Entries that the policy does not take are ignored.

        `players` says whose state goes with each row. By default they are 0, 1, 2 and so on.
        """
        feed, size = {}, self._batch_size
        try:  # A batch like the last one needs only this glance.
            for name, shape, dtype in self._layout:
                array = feed[name] = inputs[name]
                if array.shape != shape or array.dtype != dtype:
                    raise TypeError
        except (LookupError, TypeError, AttributeError):
            if problem := misfit(self.inputs, inputs):
                raise PolicyError(problem) from None
            feed = {name: inputs[name] for name in self.inputs}
            size = len(next(iter(feed.values())))
            self._expect(size)
        if players is not None and len(players) != size:
            raise PolicyError(f"Give a player for each of the {size} rows, not {len(players)}.")
        if self.state:
            feed |= self._memory.recall(range(size) if players is None else players)
        for name in self.noise:
            feed[name] = self._random.random((size, *self.noise[name].shape), np.float32)
        try:
            arrays = self._runner.run(feed)
        except Exception as error:
            raise PolicyError(f"{self.path} failed: {error}") from error
        if size not in self._checked_sizes:
            reading.check_outputs(
                self.session, dict(zip(self._names, arrays, strict=True)), size, self.path
            )
            self._checked_sizes.add(size)
        outputs = {}
        for name in self.outputs:  # Plain loops take half the time of dict(zip(...)).
            outputs[name] = arrays.pop(0)
        for name in self.state:
            self._memory.batch[name] = arrays.pop(0)
        return outputs

    def reset(self, players: Iterable[Hashable] | None = None) -> None:
        """Make these players start afresh, as at a new episode. By default all do."""
        if isinstance(players, str) or not isinstance(players, Iterable | None):
            raise PolicyError(f"Give reset() a list of players, such as [{players!r}].")
        self._memory.forget(players)

    def require_game(self, game: str) -> None:
        """Raise `PolicyError` unless the file says that it plays `game`."""
        found = self.metadata.get("game")
        if found != game:
            what = (
                f"a {found} policy"
                if str(found).isidentifier() and found
                else "a policy that names no game"
            )
            raise PolicyError(f"{self.path} is {what}. Give a {game} policy.")

    def _expect(self, batch_size: int) -> None:
        self._runner = self._devices.runner(batch_size)
        self._batch_size = batch_size
        self._layout = [(name, (batch_size, *x.shape), x.dtype) for name, x in self.inputs.items()]
