"""Choosing where each batch size runs."""

import contextlib
from collections.abc import Callable
from typing import Literal

import numpy as np

from onnx_policy.errors import PolicyError
from onnx_policy.gpu import Gpu
from onnx_policy.sessions import Runner
from onnx_policy.tensors import Specs, zeros
from onnx_policy.timing import durations

Device = Literal["auto", "cpu", "cuda"]

_TRIAL_SECONDS = 0.03


class Devices:
    """The runner for each batch size, which is chosen when that size first comes."""

    def __init__(
        self,
        device: Device,
        on_cpu: Runner,
        open_gpu: Callable[[], Gpu],
        inputs: Specs,
    ) -> None:
        self._device, self._on_cpu, self._inputs = device, on_cpu, inputs
        self._chosen: dict[int, Runner] = {}
        self._gpu = open_gpu() if device == "cuda" else None
        if device == "auto":
            with contextlib.suppress(PolicyError):
                self._gpu = open_gpu()

    def runner(self, batch_size: int) -> Runner:
        """Return the runner for this batch size."""
        if self._gpu is None:
            return self._on_cpu
        if batch_size not in self._chosen:
            self._chosen[batch_size] = self._choose(self._gpu, batch_size)
        return self._chosen[batch_size]

    def _choose(self, gpu: Gpu, batch_size: int) -> Runner:
        on_gpu = gpu.runner(batch_size)
        # A GPU's lead grows with the batch, and a large batch could take the CPU many seconds.
        smaller = [runner.device for size, runner in self._chosen.items() if size < batch_size]
        if self._device == "cuda" or "cuda" in smaller:
            return on_gpu
        batch = zeros(self._inputs, batch_size)

        def seconds(runner: Runner) -> float:
            try:
                return float(np.median(durations(lambda: runner.run(batch), _TRIAL_SECONDS)))
            except Exception:  # Such as a GPU that is out of memory.
                return np.inf

        return min(self._on_cpu, on_gpu, key=seconds)
