"""Noticing damage to a network's weights, which would otherwise load and play badly."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from onnx_policy.errors import PolicyError

KEY = "playsense_crc32"

_FIELD_HEADER_BYTES = 4  # Of a property, before its key: two tags and two short lengths.


def sealed(model: Any, properties: Mapping[str, str]) -> bytes:
    """Return the contents of a file for an ONNX model, with these properties and a checksum."""
    model.ClearField("metadata_props")
    network = model.SerializeToString()
    for key, value in {KEY: _summary(network), **properties}.items():
        model.metadata_props.add(key=key, value=value)
    contents: bytes = model.SerializeToString()  # The properties follow the network.
    return contents


def verify(contents: bytes, properties: Mapping[str, str], path: Path) -> None:
    """Refuse a network that has changed in place. One that a tool has rebuilt has a new length."""
    stored = properties.get(KEY, "")
    network = memoryview(contents)[: contents.rfind(KEY.encode()) - _FIELD_HEADER_BYTES]
    if stored.startswith(f"{len(network)}:") and stored != _summary(network):
        raise PolicyError(
            f"{path} is damaged: its network is not as it was written. Copy or export it again.\n"
            f"If you changed it on purpose, remove its ONNX metadata property {KEY}."
        )


def _summary(network: bytes | memoryview) -> str:
    return f"{len(network)}:{zlib.crc32(network):08x}"
