"""`playsense doctor`"""

import platform
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata

from playsense.cli.command import Command, Report, table

Finding = tuple[str, str, str | None]
"""A part, what was found of it, and the remedy if that is not enough."""

RUNTIME = "ONNX Runtime"
PACKAGES = ("playsense", "vizdoom", "gymnasium", "numpy", "numba", "onnx")
_TRAINING = "torch onnxscript safetensors tensorboard matplotlib huggingface_hub filelock"
EXTRAS = dict.fromkeys(_TRAINING.split(), "train") | {"ray": "cluster"}
"""The extra that brings each optional package."""
_USES = {"train": "training and export need", "cluster": "--ray needs"}


def how_to_get(extra: str) -> str:
    """Return the remedy for a missing extra."""
    return f'In the playsense folder, run: pip install ".[{extra}]"'


@dataclass(frozen=True, kw_only=True)
class Doctor(Command):
    """Check the installation, and give the remedy for what it lacks."""

    def run(self) -> Report:
        findings = [*_packages(), *_runtime(), _openal()]
        rows = []
        for part, found, remedy in findings:
            rows += [(part, found), *([("", f"-> {remedy}")] if remedy else [])]
        data = {part: {"found": found, "remedy": remedy} for part, found, remedy in findings}
        # CUDA, OpenAL and training are extras, and the rest is needed to play at all.
        is_broken = any(data[part]["remedy"] for part in (*PACKAGES, RUNTIME))
        return Report(data, table(rows), status=int(is_broken))


def _packages() -> Iterator[Finding]:
    yield "Python", f"{platform.python_version()} on {platform.platform()}", None
    for name in (*PACKAGES, *EXTRAS):
        try:
            yield name, metadata.version(name), None
        except metadata.PackageNotFoundError:
            remedy = f"Run: pip install {name}"
            if extra := EXTRAS.get(name):
                remedy = f"Only {_USES[extra]} it. {how_to_get(extra)}"
            yield name, "not installed", remedy


def _runtime() -> Iterator[Finding]:
    try:
        from onnx_policy import cuda
    except ImportError as error:
        found, _, remedy = str(error).rpartition("\n")
        yield RUNTIME, found, remedy
        return
    import onnxruntime

    from onnx_policy.errors import REINSTALL

    owners = sorted(set(metadata.packages_distributions().get("onnxruntime", ())))
    found = " and ".join(f"{name} {metadata.version(name)}" for name in owners)
    yield RUNTIME, found or onnxruntime.__version__, REINSTALL if len(owners) > 1 else None
    yield "Providers", ", ".join(onnxruntime.get_available_providers()), None
    yield from cuda.findings()


def _openal() -> Finding:
    try:
        from hearing_plugin import openal
    except ImportError as error:
        return "vizdoom", f"does not import: {error}", "Run: pip install --force-reinstall vizdoom"
    if openal.is_installed():
        return "OpenAL", "installed", None
    return "OpenAL", "not found", f"Only the engine's own sounds need it. {openal.REMEDY}"
