"""`playsense doctor`"""

import platform
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata

from playsense import extras
from playsense.cli.command import Command, Report, table

Finding = tuple[str, str, str | None]
"""A part, what was found of it, and the remedy if that is not enough."""

RUNTIME = "ONNX Runtime"
PACKAGES = ("playsense", "vizdoom", "gymnasium", "numpy", "numba", "onnx")


@dataclass(frozen=True, kw_only=True)
class Doctor(Command):
    """Check the installation, and give the remedy for what it lacks."""

    def run(self) -> Report:
        findings = [*_packages(), *_extras(), *_runtime(), _openal()]
        rows = []
        for part, found, remedy in findings:
            rows += [(part, found), *([("", f"-> {remedy}")] if remedy else [])]
        data = {part: {"found": found, "remedy": remedy} for part, found, remedy in findings}
        # CUDA, OpenAL and training are extras, and the rest is needed to play at all.
        is_broken = any(data[part]["remedy"] for part in (*PACKAGES, RUNTIME))
        return Report(data, table(rows), status=int(is_broken))


def _packages() -> Iterator[Finding]:
    yield "Python", f"{platform.python_version()} on {platform.platform()}", None
    for name in PACKAGES:
        version = _version(name)
        yield name, version or "not installed", None if version else f"Run: pip install {name}"


def _extras() -> Iterator[Finding]:
    for extra, use in extras.USES.items():
        versions = {name: _version(name) for name in extras.packages_of(extra)}
        part = f"The `{extra}` extra"
        if missing := [name for name, version in versions.items() if not version]:
            yield part, f"lacks {', '.join(missing)}", f"Only {use} it. {extras.how_to_get(extra)}"
        else:
            yield part, ", ".join(map(" ".join, versions.items())), None


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""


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
