"""The metadata of a policy file: one JSON object, with a format version, under one key."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from onnx_policy.errors import ExportError, PolicyError
from onnx_policy.tensors import Specs

KEY = "playsense"
FORMAT_VERSION = 1
MAX_CHARACTERS = 2**24
MAX_DEPTH = 32


def dump(metadata: Mapping[str, Any], **own: Any) -> dict[str, str]:
    """Return the ONNX properties that carry the caller's keys, and those of `own` that are set."""
    own = {key: value for key, value in own.items() if value}
    try:
        text = json.dumps(strict_json({**metadata, **own, "format_version": FORMAT_VERSION}))
        _parse(text)
    except ExportError:
        raise
    except (ValueError, TypeError, RecursionError) as error:
        raise ExportError(f"The metadata cannot be stored: {error}. Give less of it.") from error
    return {KEY: text}


def strict_json(value: Any) -> Any:
    """Return plain JSON values, with "Infinity", "-Infinity" and "NaN" as text: JSON has none."""
    return json.loads(json.dumps(value, default=_plain), parse_constant=str)


def _plain(value: Any) -> Any:
    if not isinstance(value, np.generic | np.ndarray):
        raise ExportError(f"The metadata holds a {type(value).__name__}. Give only JSON values.")
    return value.tolist()


def load(properties: Mapping[str, str], name: Path) -> dict[str, Any]:
    """Return the metadata in the ONNX properties of the file called `name`."""
    if KEY not in properties:
        raise PolicyError(
            f"{name} is an ONNX model but not a policy: it does not say how it is played.\n"
            "Export the network with onnx_policy.exporter.export."
        )
    try:
        metadata = _parse(properties[KEY])
    except (ValueError, RecursionError) as error:
        raise PolicyError(f"The metadata of {name} is damaged: {error}. Export it again.") from None
    if metadata["format_version"] > FORMAT_VERSION:
        raise PolicyError(
            f"{name} is in policy format {metadata['format_version']}, and this release reads "
            f"up to {FORMAT_VERSION}. Upgrade playsense."
        )
    return metadata


def _parse(text: str) -> dict[str, Any]:
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"it is over {MAX_CHARACTERS:,} characters long")
    metadata = json.loads(text, parse_constant=str, parse_float=_finite)
    if not (isinstance(metadata, dict) and type(metadata.get("format_version")) is int):
        raise ValueError("it has no format version")
    level: list[Any] = [metadata]
    for _ in range(MAX_DEPTH):
        parts = (each.values() if isinstance(each, dict) else each for each in level)
        level = [part for each in parts for part in each if isinstance(part, dict | list)]
    if level:
        raise ValueError(f"it is nested over {MAX_DEPTH} deep")
    return metadata


def _finite(digits: str) -> float:
    if not math.isfinite(number := float(digits)):
        raise ValueError("a number in it is too large")
    return number


def state_in(metadata: Mapping[str, Any], inputs: Specs, outputs: Specs) -> dict[str, str]:
    """Return the output that follows each input that is state. Any other "state" is a note."""
    state = metadata.get("state")
    pairs = state.items() if isinstance(state, dict) else ()
    return {n: out for n, out in pairs if n in inputs and outputs.get(str(out)) == inputs[n]}


def noise_in(metadata: Mapping[str, Any], inputs: Specs) -> list[str]:
    """Return the inputs that take random numbers. Any other "noise" is a note."""
    noise = metadata.get("noise")
    return [name for name in inputs if name in noise] if isinstance(noise, list) else []
