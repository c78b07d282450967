"""How a `Hearing` hears."""

import contextlib
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hearing_plugin.acoustics.walls import MAX_WALLS
from hearing_plugin.checks import check_choice, check_range
from hearing_plugin.errors import HearingError
from hearing_plugin.sources.emitter import MAP_EDGE

SAMPLE_RATES = (11_025, 22_050, 44_100)


@dataclass(frozen=True, kw_only=True)
class HearingSettings:
    """The keyword arguments of `Hearing` and `AddHearing`."""

    game_sounds: bool = False
    """Also play the game's own shots, doors, pickups and monsters. It needs OpenAL."""
    engine_audio: bool = False
    """Render nothing, and give the engine's own audio. It needs OpenAL."""
    sample_rate: int = 22_050
    """11,025, 22,050 or 44,100 Hz."""
    static_geometry: bool = False
    """Read each map once. That is much faster on a large one, but doors stay as they began."""
    walls: bool | ArrayLike = True
    """False lets sound pass straight through. Rows of x1, y1, x2, y2 take the map's place."""
    reverb: bool = True
    """Let rooms ring."""
    head: bool = True
    """False gives both ears the same direct sound, with no cue to its direction."""

    def __post_init__(self) -> None:
        check_choice("sample_rate", self.sample_rate, SAMPLE_RATES)
        for field in fields(self):
            if field.type is bool:
                check_choice(field.name, getattr(self, field.name), (True, False))
        object.__setattr__(self, "sample_rate", int(self.sample_rate))
        if not isinstance(self.walls, bool):
            object.__setattr__(self, "walls", as_lines(self.walls).tolist())

    @property
    def needs_the_map(self) -> bool:
        """Whether walls or rooms must be had from the engine."""
        return self.walls is True or (self.walls is False and self.reverb)


def as_lines(walls: ArrayLike) -> NDArray[np.float64]:
    """Return the walls that a user gave, checked, as (n, 4)."""
    lines: NDArray[np.float64] = np.full(1, np.nan)
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        lines = np.array(walls, np.float64, order="C")
    is_a_table = lines.shape == (0,) or lines.shape[1:] == (4,)
    if not (is_a_table and (np.abs(lines) <= MAP_EDGE).all()):
        raise HearingError(
            f"Give walls True, False or rows of x1, y1, x2, y2 within {MAP_EDGE} of 0."
        )
    check_range("The number of walls", len(lines), 0, MAX_WALLS)
    return lines.reshape(-1, 4)
