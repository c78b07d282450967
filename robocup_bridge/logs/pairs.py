"""Finding the other half of a pair of logs."""

from pathlib import Path

from robocup_bridge.errors import RecordingError, shown

LOG_SUFFIXES = (".rcg", ".rcg.gz", ".rcl", ".rcl.gz")

_HOLDS = {".rcg": "positions", ".rcl": "commands"}


def log_pair(either: Path) -> tuple[Path, Path]:
    """The .rcg and the .rcl of a match, given one of them. Each may be gzipped."""
    stem = (either.with_suffix("") if either.suffix.lower() == ".gz" else either).stem
    return _beside(either, stem, ".rcg"), _beside(either, stem, ".rcl")


def _beside(known: Path, stem: str, suffix: str) -> Path:
    for spelling in (suffix, suffix.upper()):
        for packing in ("", ".gz", ".GZ"):
            if (path := known.with_name(stem + spelling + packing)).is_file():
                return path
    raise RecordingError(
        f"{shown(known)} has no {shown(stem + suffix)} beside it, which holds the players' "
        f"{_HOLDS[suffix]}.\n"
        "Put both of the server's logs in one folder, under one name, gzipped or not."
    )
