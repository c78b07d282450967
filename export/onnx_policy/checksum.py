"""Noticing damage to a network, which would otherwise load and play badly."""

import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from onnx_policy.errors import PolicyError

KEY = "playsense_crc32"

# The property as Protocol Buffers lay it out, so that ONNX Runtime need not parse damage first.
_PROPERTY = re.compile(rb"\x0a\x0f%b\x12.(\d{1,10}:[0-9a-f]{8})" % KEY.encode(), re.DOTALL)
_ENTRY_HEADER_BYTES = 2  # Before that: the field's tag, and a short length.


def sealed(model: Any, properties: Mapping[str, str]) -> bytes:
    """Return the contents of a file for an ONNX model, with these properties and a checksum."""
    model.ClearField("metadata_props")
    network = model.SerializeToString()
    for key, value in {KEY: _summary(network), **properties}.items():
        model.metadata_props.add(key=key, value=value)
    contents: bytes = model.SerializeToString()  # The properties follow the network.
    return contents


def verify(contents: bytes, path: Path) -> None:
    """Refuse a network that has changed in place. One that a tool has rebuilt has a new length."""
    if found := _PROPERTY.search(contents):
        stored = found[1].decode()
        network = memoryview(contents)[: found.start() - _ENTRY_HEADER_BYTES]
        if stored.startswith(f"{len(network)}:") and stored != _summary(network):
            raise PolicyError(
                f"{path} is damaged: its network is not as it was written. Copy or export it "
                f"again.\nIf you changed it on purpose, remove its ONNX metadata property {KEY}."
            )


def _summary(network: bytes | memoryview) -> str:
    return f"{len(network)}:{zlib.crc32(network):08x}"
