"""Running a session on buffers that never move, as the replay of a CUDA graph requires."""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnxruntime as ort
from numpy.typing import NDArray

from onnx_policy.tensors import Arrays

_ALIGNMENT = 256  # That of CUDA's own allocations, on which its kernels rely.


class BoundSession:
    """A session for one batch size. A call is one copy in, one run and one copy out.

    Args:
        inputs, outputs: An example of each, for its shape and type.
        device: Where the session reads and writes: "cuda" or "cpu".
        host_bytes: Allocates the buffer from which the inputs are sent.
    """

    def __init__(
        self,
        session: ort.InferenceSession,
        inputs: Arrays,
        outputs: Arrays,
        device: str,
        host_bytes: Callable[[int], NDArray[np.uint8]],
    ) -> None:
        self._session = session
        self._binding = session.io_binding()
        self._inputs = _Block(inputs, device, self._binding.bind_input)
        self._outputs = _Block(outputs, device, self._binding.bind_output)
        self._outgoing = host_bytes(self._inputs.size)
        self._slots = dict(zip(inputs, self._inputs.views(self._outgoing), strict=True))

    def __call__(self, feed: Arrays) -> list[NDArray[Any]]:
        for name, slot in self._slots.items():
            slot[...] = feed[name]
        self._inputs.memory.update_inplace(self._outgoing)  # It returns once the copy is done.
        self._session.run_with_iobinding(self._binding)
        return self._outputs.views(self._outputs.memory.numpy().copy())


class _Block:
    """Several tensors in one allocation on a device, each bound to its name in the session."""

    def __init__(self, examples: Arrays, device: str, bind: Callable[..., None]) -> None:
        self.size = 0
        self._layout = []
        for array in examples.values():
            self._layout.append((array.shape, array.dtype, self.size))
            self.size += (array.nbytes // _ALIGNMENT + 1) * _ALIGNMENT
        self.memory = ort.OrtValue.ortvalue_from_shape_and_type([self.size], np.uint8, device, 0)
        for name, (shape, dtype, start) in zip(examples, self._layout, strict=True):
            bind(name, device, 0, dtype.type, shape, self.memory.data_ptr() + start)

    def views(self, host: NDArray[np.uint8]) -> list[NDArray[Any]]:
        """Return the tensors in a copy of the block."""
        return [np.ndarray(shape, dtype, host.data, start) for shape, dtype, start in self._layout]
