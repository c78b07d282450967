"""The policy file: one `.onnx` that holds a network and says how to play it.

`Policy` runs one, with no torch. `onnx_policy.exporter.export` writes one.
"""

import os

from onnx_policy.errors import REINSTALL, BrokenRuntimeError, ExportError, PolicyError

# ONNX Runtime reports its use to its maker, unless it is told not to before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

try:
    from onnxruntime import InferenceSession  # noqa: F401
except ImportError as error:
    raise BrokenRuntimeError(f"ONNX Runtime does not import: {error}\n{REINSTALL}") from error

from onnx_policy.runtime import Policy
from onnx_policy.tensors import TensorSpec

__all__ = ["ExportError", "Policy", "PolicyError", "TensorSpec"]
