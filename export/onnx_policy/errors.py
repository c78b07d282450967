"""The errors that this package raises."""


class PolicyError(ValueError):
    """A policy file cannot be opened, or was given inputs or a device that it cannot use."""


class ExportError(PolicyError):
    """A module could not be turned into a policy that computes the same thing."""


class BrokenRuntimeError(ImportError):
    """ONNX Runtime is missing, or one of its packages has overwritten another."""


REINSTALL = (
    "Its packages share one folder, so keep one: pip uninstall onnxruntime onnxruntime-gpu, then "
    "pip install onnxruntime-gpu (or onnxruntime, on macOS and ARM)."
)
