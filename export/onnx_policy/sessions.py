"""Opening a model in ONNX Runtime, with the provider that was asked for and no other."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import onnxruntime as ort
from numpy.typing import NDArray

from onnx_policy.tensors import Arrays

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"

_MOST_FOLDED = "optimization.constant_folding_max_output_size_in_bytes"


class Runner(NamedTuple):
    """A way to get a model's outputs from all its inputs."""

    device: str
    run: Callable[[Arrays], list[NDArray[Any]]]
    graph_obstacle: str | None = None  # Why a runner on the GPU has no CUDA graph.


def open_session(
    model: bytes,
    provider: str = CPU,
    settings: Mapping[str, object] | None = None,
    *,
    threads: int = 1,
    batch_size: int | None = None,
) -> ort.InferenceSession:
    """Return a session, for one batch size alone if that is given.

    ONNX Runtime's errors come through as they are. They share no narrower base than `Exception`.
    """
    options = ort.SessionOptions()
    # By default a pool of threads spins between calls, and starves the game.
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.load_model_format", "ONNX")
    # A few bytes of a graph can ask for a gigabyte of constants, to be made as it is opened.
    options.add_session_config_entry(_MOST_FOLDED, str(2**26))
    options.log_severity_level = 4  # Failures are raised; they need not be printed as well.
    if batch_size is not None:
        options.add_free_dimension_override_by_name("batch", batch_size)
    session = ort.InferenceSession(
        model, options, [(provider, settings or {})], enable_fallback=0, read_config_from_model=0
    )
    if provider not in session.get_providers():
        raise RuntimeError(f"{provider} did not start")
    session.disable_fallback()
    return session
