"""Opening a model in ONNX Runtime, on the device that was asked for and no other."""

import ctypes
import sys
from typing import Literal

import onnxruntime as ort

from onnx_policy.errors import PolicyError

Device = Literal["auto", "cpu", "cuda"]

_CUDA = "CUDAExecutionProvider"
_CUDA_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"


def open_on_cpu(model: bytes, name: str) -> ort.InferenceSession:
    """Return a CPU session for the contents of the file called `name`."""
    try:
        return ort.InferenceSession(model, _options(), providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise PolicyError(
            f"{name} is damaged, or is not an ONNX model.\n"
            "Give a .onnx file written by playsense or by onnx_policy.exporter.export."
        ) from error


def open_on_cuda(model: bytes) -> ort.InferenceSession:
    """Return a CUDA session, or say what is missing. ONNX Runtime would fall back in silence."""
    try:
        ctypes.CDLL(_CUDA_DRIVER)
    except OSError:
        raise PolicyError(
            f"No NVIDIA driver was found ({_CUDA_DRIVER}). Install one, or use the device 'cpu'."
        ) from None
    if _CUDA not in ort.get_available_providers():
        raise PolicyError(
            "This build of ONNX Runtime has no CUDA.\n"
            "Uninstall onnxruntime, which hides onnxruntime-gpu, then reinstall onnxruntime-gpu."
        )
    ort.preload_dlls()
    session = ort.InferenceSession(model, _options(), providers=[(_CUDA, {"use_tf32": 0})])
    if _CUDA not in session.get_providers():
        raise PolicyError(
            "ONNX Runtime could not start CUDA.\n"
            'Check that a GPU is visible, and install its libraries: pip install ".[cuda]"'
        )
    session.disable_fallback()
    return session


def _options() -> ort.SessionOptions:
    options = ort.SessionOptions()
    # By default a pool of threads spins between calls, and starves the game.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # Failures are raised; they need not be printed as well.
    return options
