"""Reading a policy file that a stranger may have written."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime as ort

from onnx_policy import checksum
from onnx_policy.errors import PolicyError
from onnx_policy.sessions import open_session
from onnx_policy.tensors import Arrays, TensorSpec

MAX_FILE_BYTES = 2**31  # Protocol Buffers, and so a self-contained ONNX file, can hold no more.
MAX_ROW_BYTES = 2**28  # Of all the inputs of one player.
MAX_AXES = 16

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
    checksum.verify(model, path)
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
    # A scalar has no batch axis to drop, and must not pass for one value a player.
    shapes: Any = {node.name: tuple(node.shape[1:]) if node.shape else (None,) for node in nodes}
    return {n.name: TensorSpec(shapes[n.name], np.dtype(_DTYPES[n.type])) for n in nodes}


def check_inputs(inputs: dict[str, TensorSpec], path: Path) -> None:
    """Refuse inputs for which no batch could be made."""
    row_bytes = 0
    for name, (shape, dtype) in inputs.items():
        if len(shape) >= MAX_AXES or not all(type(n) is int and n >= 0 for n in shape):
            raise PolicyError(
                f"In {path}, input {name!r} must have a fixed shape of at most {MAX_AXES} axes.\n"
                "Export it with onnx_policy.exporter.export."
            )
        row_bytes += dtype.itemsize * math.prod(max(1, length) for length in shape)
    if row_bytes > MAX_ROW_BYTES:
        raise PolicyError(
            f"The inputs of {path} come to over {MAX_ROW_BYTES >> 20} MiB a player, which is the "
            "limit.\nExport a network that takes less."
        )


def check_outputs(
    session: ort.InferenceSession, outputs: Arrays, batch_size: int, path: Path
) -> None:
    """Refuse outputs that are not of the shapes declared. ONNX Runtime lets those through."""
    for node in (node for node in session.get_outputs() if node.shape):
        found = outputs[node.name].shape
        declared = [batch_size if length == "batch" else length for length in node.shape]
        if len(found) != len(declared) or any(
            type(wanted) is int and wanted != length
            for wanted, length in zip(declared, found, strict=True)
        ):
            raise PolicyError(
                f"{path} gives {node.name!r} the shape {found}, and declares {node.shape}.\n"
                "Export it with onnx_policy.exporter.export."
            )
