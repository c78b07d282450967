"""Where an experiment is carried out."""

from pathlib import Path
from typing import NamedTuple


class Workplace(NamedTuple):
    """Nothing here changes a result."""

    out: Path  # The experiment's folder.
    jobs: int | None = None  # Runs at once. By default, one for each core.
    ray: str | None = None  # The address of a Ray cluster, or None for this machine's processes.
