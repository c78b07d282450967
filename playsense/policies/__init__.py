"""The policies that come with the package."""

import os
from pathlib import Path

from playsense.errors import UsageError

_SHIPPED = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.onnx"))}


def shipped(name: str) -> Path:
    """Return the path of a policy that comes with the package.

    >>> shipped("maze").name
    'maze.onnx'
    """
    if name not in _SHIPPED:
        raise UsageError(f"No policy called {name!r} is shipped. Use one of: {', '.join(_SHIPPED)}")
    return _SHIPPED[name]


def locate(policy: str | os.PathLike[str]) -> Path:
    """Return the path that a command's POLICY argument means: a file, or else a shipped name."""
    if Path(policy).is_file():
        return Path(policy)
    if str(policy) in _SHIPPED:
        return _SHIPPED[str(policy)]
    raise UsageError(
        f"There is no policy file at {policy}.\n"
        f"Give the path of a .onnx file, or a shipped name: {', '.join(_SHIPPED)}"
    )
