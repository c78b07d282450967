"""Reading a policy file that a stranger may have written."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort

from onnx_policy.errors import PolicyError
from onnx_policy.sessions import open_session
from onnx_policy.tensors import TensorSpec

MAX_FILE_BYTES = 2**31  # Protocol Buffers, and so a self-contained ONNX file, can hold no more.
MAX_INPUT_VALUES = 2**28

_DTYPES = {
    "tensor(float)": "float32",
    "tensor(double)": "float64",
    **{f"tensor({name})": name for name in ("bool", "float16")},
    **{f"tensor({u}int{bits})": f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)},
}


def read(path: Path) -> bytes:
    """Return the contents of a file that may be a policy."""
    if not path.is_file():
        raise PolicyError(f"There is no policy file at {path}. Give the path of a .onnx file.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise PolicyError(f"{path} is over 2 GiB, which no policy is. Give a .onnx file.")
    return path.read_bytes()


def open_safely(model: bytes, path: Path, threads: int) -> ort.InferenceSession:
    """Return a CPU session, having read no other file."""
    try:
        if not _names_another_file(model):
            session = open_session(model, threads=threads)
            _decode_all_text(session)
            return session
    except Exception as error:
        raise PolicyError(
            f"{path} is damaged, or is not an ONNX model that this ONNX Runtime can run.\n"
            "Give a .onnx file written by playsense or by onnx_policy.exporter.export."
        ) from error
    raise PolicyError(
        f"{path} keeps tensors in other files, which a policy may not read.\n"
        "Export the network with onnx_policy.exporter.export, which writes one whole file."
    )


def _decode_all_text(session: ort.InferenceSession) -> None:
    """Damaged text would otherwise raise only when it is first read."""
    str(session.get_modelmeta().custom_metadata_map)
    str([(node.name, node.shape) for node in (*session.get_inputs(), *session.get_outputs())])


def _names_another_file(model: bytes) -> bool:
    """ONNX Runtime would load an external tensor from the working folder, even for bytes."""
    # Such a tensor names its file under this key. Without it, the slow import below is spared.
    if b"location" not in model:
        return False
    import onnx

    def tensors_in(message: Any) -> Iterator[onnx.TensorProto]:
        if isinstance(message, onnx.TensorProto):
            yield message
            return
        for field, value in message.ListFields():
            if field.message_type:
                for part in [value] if hasattr(value, "ListFields") else value:
                    yield from tensors_in(part)

    return any(tensor.external_data for tensor in tensors_in(onnx.load_from_string(model)))


def specs(nodes: list[ort.NodeArg], path: Path) -> dict[str, TensorSpec]:
    """Return the `TensorSpec` of each of a session's inputs or outputs."""
    for node in nodes:
        if node.type not in _DTYPES:
            raise PolicyError(f"In {path}, {node.name!r} is a {node.type}, not a number array.")
    return {n.name: TensorSpec(tuple(n.shape[1:]), np.dtype(_DTYPES[n.type])) for n in nodes}


def check_inputs(inputs: dict[str, TensorSpec], path: Path) -> None:
    """Refuse inputs for which no batch could be made."""
    for name, spec in inputs.items():
        is_fixed = all(isinstance(length, int) and length >= 0 for length in spec.shape)
        if not is_fixed or math.prod(spec.shape) > MAX_INPUT_VALUES:
            raise PolicyError(
                f"In {path}, input {name!r} is {spec}. It must have a fixed shape of at most "
                f"{MAX_INPUT_VALUES:,} values.\nExport it with onnx_policy.exporter.export."
            )
