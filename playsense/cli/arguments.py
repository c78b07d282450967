"""Arguments that several commands take, and checks that come before the long work."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from playsense.errors import UsageError

PolicyArgument = Positional[Annotated[str, arg(metavar="POLICY")]]


def require_writable(option: str, path: Path, overwrite: bool) -> None:
    """Refuse a file that cannot be written, or that would replace another unasked."""
    from onnx_policy.files import is_folder_or_device

    if is_folder_or_device(path):
        raise UsageError(f"{path} is a folder or a device. Give {option} the name of a file.")
    if os.path.lexists(path) and not overwrite:
        raise UsageError(f"{path} exists already. Give another {option}, or add --overwrite.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UsageError(f"Nothing can be written in {folder}. Give another {option}.")


@contextlib.contextmanager
def reserved(
    option: str, path: Path | None, overwrite: bool, inputs: Iterable[Path] = ()
) -> Iterator[None]:
    """As `require_writable`, and keep other commands from the file until the block ends.

    Args:
        path: None for an output that was not asked for.
        inputs: The files that the command reads. Not even --overwrite replaces one.
    """
    if path is None:
        yield
        return
    if path.is_file() and any(each.exists() and path.samefile(each) for each in inputs):
        raise UsageError(f"{path} is also an input of this command. Give another {option}.")
    require_writable(option, path, overwrite)
    from onnx_policy.files import reserving

    with reserving(path):
        require_writable(option, path, overwrite)  # The one before us may just have finished.
        yield
