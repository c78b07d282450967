"""What several of the soccer commands take and print."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from playsense.policies import locate

RecordingsArgument = Positional[Annotated[tuple[Path, ...], arg(metavar="RECORDING...")]]


def find_team(name: str) -> Path | str:
    """A policy's file, or an expert's name as it is."""
    from robocup_bridge.experts import PREFIX

    return name if name.startswith(PREFIX) else locate(name)


def counts(counted: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counted.items())
