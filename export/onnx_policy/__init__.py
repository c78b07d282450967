"""The policy file: one `.onnx` that holds a network and says how to play it.

`Policy` runs one, with no torch. `onnx_policy.exporter.export` writes one.
"""

import os

# ONNX Runtime reports its use to its maker, unless it is told not to before it loads.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

from onnx_policy.errors import ExportError, PolicyError
from onnx_policy.runtime import Policy
from onnx_policy.tensors import TensorSpec

__all__ = ["ExportError", "Policy", "PolicyError", "TensorSpec"]
