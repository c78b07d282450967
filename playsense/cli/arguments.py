"""Arguments that several commands take, and checks that come before the long work."""

import os
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from playsense.errors import UsageError

PolicyArgument = Positional[Annotated[str, arg(metavar="POLICY")]]


def require_at_least(least: int, option: str, value: int) -> None:
    """Refuse a number that is too small."""
    if value < least:
        raise UsageError(f"{option} must be at least {least}, not {value}.")


def require_writable(option: str, path: Path, overwrite: bool) -> None:
    """Refuse a file that cannot be written, or that would replace another unasked."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Give {option} the name of a file.")
    if path.exists() and not overwrite:
        raise UsageError(f"{path} exists already. Give another {option}, or add --overwrite.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UsageError(f"Nothing can be written in {folder}. Give another {option}.")
