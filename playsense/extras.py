"""The optional dependencies, and what to tell a user who lacks one."""

import re
import shlex
import sys
from importlib import metadata

USES = {"train": "training and export need", "cluster": "--ray needs"}


def packages_of(extra: str) -> list[str]:
    """Return the packages that an extra brings, by the names under which they are imported.

    >>> packages_of("cluster")
    ['ray']
    """
    marker = f'extra == "{extra}"'
    lines = (line for line in metadata.requires("playsense") or () if marker in line)
    return [re.split(r"[^\w-]", line)[0].replace("-", "_") for line in lines]


def how_to_get(extra: str) -> str:
    """Return the command that adds an extra, wherever playsense was installed from."""
    return f'Run: {shlex.quote(sys.executable)} -m pip install "playsense[{extra}]"'


def explain_missing(error: ModuleNotFoundError, asker: str) -> str | None:
    """Return a message that names the extra, if the missing module is in one."""
    for extra in USES:
        if error.name in packages_of(extra):
            return f"{asker} needs {error.name}, from the `{extra}` extra.\n{how_to_get(extra)}"
    return None
