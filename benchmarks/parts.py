"""The parts of the benchmark. Each is a module whose `rows(peers)` yields the rows of one table."""

import contextlib
import importlib
import tempfile
from dataclasses import dataclass
from pathlib import Path

TITLES = {
    "hearing": "Hearing beside the engine's own",
    "doom": "ViZDoom at ten times the size",
    "soccer_peers": "Soccer beside its peers",
    "soccer": "Soccer at ten times the size",
    "proxy": "The proxy",
    "policies": "Policies",
    "gpu": "Policies on a GPU",
    "exporting": "Exporting",
    "commands": "Commands",
}
"""The heading of each part's table in docs/figures.md."""

Row = dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Peers:
    """Where the peers are that pip does not install. rcssserver is taken from PATH."""

    openal: Path | None = None
    """The folder with libopenal.so.1 of a recent OpenAL Soft, such as conda-forge's."""
    pyrus: Path | None = None
    """A clone of Cyrus2D/Pyrus2D, whose imports need `pip install pyrusgeom coloredlogs`."""


class UnavailableError(Exception):
    """A part cannot be measured on this machine. The message says what it lacks."""


def measure(part: str, peers: Peers) -> list[Row]:
    """Run a part in an empty folder."""
    module = importlib.import_module(f"benchmarks.{part}")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return list(module.rows(peers))
