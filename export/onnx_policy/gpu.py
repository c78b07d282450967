"""Running a model on the GPU, with a CUDA graph for each batch size."""

import contextlib
import functools

import numpy as np

from onnx_policy import cuda
from onnx_policy.binding import BoundSession
from onnx_policy.errors import PolicyError
from onnx_policy.sessions import CUDA, Runner, open_session
from onnx_policy.tensors import Specs, random_batch, zeros

MAX_GRAPHS = 16
"""Each holds a copy of the weights. Further batch sizes run on the GPU with no graph."""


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

        self._model = without_atan(model)
        self._inputs, self._outputs = inputs, outputs
        # TF32 would quietly round fp32 to ten bits. Tensor cores want fp16 images channels last.
        self._settings = {"use_tf32": 0, "prefer_nhwc": int(is_fp16)}
        self._graphs = 0
        try:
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
        if self._graphs < MAX_GRAPHS:
            # ONNX Runtime refuses to capture branches, or operators that it has only for a CPU.
            with contextlib.suppress(Exception):
                replay = self._capture(batch_size)
                self._graphs += 1
                return Runner("cuda", replay, is_cuda_graph=True)
        return Runner("cuda", self._plain)

    def _capture(self, batch_size: int) -> BoundSession:
        # A session of its own, since graphs that share one can overwrite each other's host
        # buffers. Its fixed batch size also folds away the shape arithmetic, which needs the CPU.
        settings = {**self._settings, "enable_cuda_graph": 1}
        session = open_session(self._model, CUDA, settings, batch_size=batch_size)
        blank, probe = zeros(self._inputs, batch_size), random_batch(self._inputs, batch_size)
        expected = dict(zip(self._outputs, self._plain(probe), strict=True))
        replay = BoundSession(session, blank, expected, "cuda", cuda.pinned_bytes)
        replay(blank)  # The first run captures the graph.
        for found, (name, wanted) in zip(replay(probe), expected.items(), strict=True):
            if not np.allclose(found, wanted, rtol=1e-2, atol=1e-3, equal_nan=True):
                raise RuntimeError(f"the graph does not replay {name!r} for new inputs")
        return replay
