"""Running a model on the GPU, with a CUDA graph for each batch size."""

import functools
import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from onnx_policy import cuda
from onnx_policy.binding import BoundSession
from onnx_policy.errors import PolicyError
from onnx_policy.sessions import CUDA, Runner, open_session
from onnx_policy.tensors import Arrays, Specs, random_batch, zeros

MAX_GRAPHS = 16
"""Each holds a copy of the weights. Further batch sizes run on the GPU with no graph."""

_RUNS_TO_CAPTURE = 3  # ONNX Runtime captures a graph after two plain runs.
_TURN = threading.RLock()
"""While one thread captures a graph, a CUDA call in any other fails. So threads take turns."""


class Gpu:
    """A model on the first visible GPU.

    Args:
        inputs: All that the model takes, with its state and noise.
        outputs: The names of the outputs, in the order wanted.

    Raises:
        PolicyError: CUDA cannot start.
    """

    def __init__(self, model: bytes, inputs: Specs, outputs: list[str], is_fp16: bool) -> None:
        cuda.require_cuda()
        from onnx_policy.rewriting import without_atan  # onnx is slow to import.

        self._inputs, self._outputs = inputs, outputs
        # TF32 would quietly round fp32 to ten bits. Tensor cores want fp16 images channels last.
        self._settings = {"use_tf32": 0, "prefer_nhwc": int(is_fp16)}
        self._graphs: weakref.WeakSet[BoundSession] = weakref.WeakSet()  # Those still in use.
        self._obstacle: str | None = None
        try:
            self._model = without_atan(model)
            with _TURN:
                session = open_session(self._model, CUDA, self._settings)
                self._plain = functools.partial(session.run, outputs)
                self._plain(zeros(inputs, 1))  # Some libraries load only now.
        except Exception as error:
            raise PolicyError(
                f"ONNX Runtime could not run the policy on the GPU: {error}\n"
                "Run `playsense doctor`, and check the GPU's free memory with nvidia-smi."
            ) from error

    def runner(self, batch_size: int) -> Runner:
        """Return the fastest way that gives the right answers at this batch size."""
        # ONNX Runtime keeps a graph for one thread. In another it would capture again, unchecked.
        own = threading.local()
        with _TURN:
            own.run, obstacle = self._fastest(batch_size)

        def run(feed: Arrays) -> list[NDArray[Any]]:
            with _TURN:
                if not hasattr(own, "run"):
                    own.run, _ = self._fastest(batch_size)
                outputs: list[NDArray[Any]] = own.run(feed)
            return outputs

        return Runner("cuda", run, obstacle)

    def _fastest(self, batch_size: int) -> tuple[Callable[[Arrays], Any], str | None]:
        if self._obstacle or len(self._graphs) >= MAX_GRAPHS:
            return self._plain, self._obstacle or f"there are {MAX_GRAPHS} graphs already"
        try:
            self._graphs.add(replay := self._capture(batch_size))
        except Exception as error:  # As for branches, or operators that run only on a CPU.
            self._obstacle = str(error)
            return self._plain, self._obstacle
        return replay, None

    def _capture(self, batch_size: int) -> BoundSession:
        # A session of its own, since graphs that share one can overwrite each other's host
        # buffers. Its fixed batch size also folds away the shape arithmetic, which needs the CPU.
        settings = {**self._settings, "enable_cuda_graph": 1}
        session = open_session(self._model, CUDA, settings, batch_size=batch_size)
        blank, probe = zeros(self._inputs, batch_size), random_batch(self._inputs, batch_size)
        expected = dict(zip(self._outputs, self._plain(probe), strict=True))
        replay = BoundSession(session, blank, expected, "cuda", cuda.pinned_bytes)
        for _ in range(_RUNS_TO_CAPTURE):
            replay(blank)
        for found, (name, wanted) in zip(replay(probe), expected.items(), strict=True):
            if not np.allclose(found, wanted, rtol=1e-2, atol=1e-3, equal_nan=True):
                raise RuntimeError(f"the graph does not replay {name!r} for new inputs")
        return replay
