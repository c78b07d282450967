"""All that needs an NVIDIA driver: what is installed, and page-locked memory."""

import contextlib
import ctypes
import io
import sys
import weakref
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import onnxruntime as ort
from numpy.typing import NDArray

from onnx_policy.errors import REINSTALL, PolicyError
from onnx_policy.sessions import CUDA

DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"


class Finding(NamedTuple):
    """What was found of one part of an installation, and what to do if that is not enough."""

    part: str
    found: str
    remedy: str | None = None


def findings() -> Iterator[Finding]:
    """Yield each thing that CUDA needs, the most basic first."""
    has_cuda = CUDA in ort.get_available_providers()
    major = int(ort.cuda_version.partition(".")[0]) if has_cuda and ort.cuda_version else 0
    yield _driver(major)
    if not has_cuda:
        yield Finding("CUDA provider", "this build of ONNX Runtime has none", REINSTALL)
    elif major:
        yield _libraries(major)


def require_cuda() -> None:
    """Raise `PolicyError`, with the first thing that is missing, unless CUDA can start."""
    for part, found, remedy in findings():
        if remedy:
            raise PolicyError(f"CUDA cannot be used. {part}: {found}.\n{remedy}")


def _driver(major: int) -> Finding:
    part, version = "NVIDIA driver", ctypes.c_int()
    try:
        driver = ctypes.CDLL(DRIVER)
    except OSError:
        return Finding(part, f"no {DRIVER}", "Install the driver, or use the device 'cpu'.")
    driver.cuDriverGetVersion(ctypes.byref(version))
    found = f"for CUDA {version.value // 1000}.{version.value % 1000 // 10}"
    if status := driver.cuInit(0):
        remedy = "Check nvidia-smi and CUDA_VISIBLE_DEVICES. Start workers by spawn, not fork."
        return Finding(part, f"{found}, but it starts no GPU (error {status})", remedy)
    if version.value < major * 1000:
        return Finding(part, f"{found}, and ONNX Runtime needs {major}", "Upgrade the driver.")
    return Finding(part, found)


def _libraries(major: int) -> Finding:
    with contextlib.redirect_stdout(io.StringIO()):  # It prints what is reported below.
        ort.preload_dlls()
    pattern = "{}64_{}.dll" if sys.platform == "win32" else "lib{}.so.{}"
    versions = {"cudart": major, "cublasLt": major, "cublas": major, "cudnn": 9}
    if sys.platform != "win32":
        versions["curand"] = 10
    names = [pattern.format(*library) for library in versions.items()]
    if missing := [name for name in names if not _loads(name)]:
        remedy = 'Run: pip install "onnxruntime-gpu[cuda,cudnn]"'
        return Finding("CUDA libraries", f"no {', '.join(missing)}", remedy)
    return Finding("CUDA libraries", ", ".join(names))


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library, winmode=0)
    except OSError:
        return False
    return True


def pinned_bytes(count: int) -> NDArray[np.uint8]:
    """Return host memory that the GPU reads directly. Open a CUDA session first."""
    driver, address = ctypes.CDLL(DRIVER), ctypes.c_void_p()
    if status := driver.cuMemHostAlloc(ctypes.byref(address), ctypes.c_size_t(count), 0):
        raise MemoryError(f"CUDA could not pin {count} bytes (error {status})")
    memory = (ctypes.c_uint8 * count).from_address(address.value or 0)
    weakref.finalize(memory, driver.cuMemFreeHost, address)
    return np.frombuffer(memoryview(memory), np.uint8)
