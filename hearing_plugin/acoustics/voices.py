"""The sounds that are playing: one row of a table for each, which the kernels read."""

import math
import struct
from typing import Any

import numpy as np

from hearing_plugin.acoustics.clips import Bank, Clip
from hearing_plugin.acoustics.propagation import NEAR
from hearing_plugin.errors import HearingError

BLOCKS_PER_SECOND = 35  # One for each tic of the game.

Place = tuple[float, float, float]
"""x, y and height. A height of NaN is level with the listener."""
ON_THE_LISTENER: Place = (math.nan, math.nan, math.nan)

# A row is its starter's until `stop` or `release`. When it has then rung out, the renderer marks
# it ENDED, and frees it in the next call: so it can be asked about for as long as it was heard.
FREE, HELD, RELEASED, ENDED = range(4)

MAX_VOICES = 4096

_FIRST_ROWS = 4

VOICE = np.dtype(
    [
        ("state", "i8"),
        ("place", "f8", 3),  # A free row is ON_THE_LISTENER, where its path costs nothing.
        ("start", "i8"),  # Of its clip, in the bank.
        ("length", "i8"),
        ("loops", "?"),
        ("gain", "f8"),
        ("pitch", "f8"),
        ("near", "f8"),  # Within this distance it has its full level.
        ("starts_in", "f8"),  # Seconds from the next block, at the source.
        ("stops_in", "f8"),
        ("cursor", "f8"),  # The place in the clip that is reaching the listener. NaN at first.
        ("level", "f8"),  # The gain, as last heard.
    ],
    align=True,
)
_PACKED = struct.Struct("q3dqq?7d")  # The same row, which this writes ten times as fast as NumPy.


class Voices:
    """Starts, changes and stops sounds. A voice is known by its row.

    Attributes:
        table: A VOICE for each row.
        places: The table's column of places, (rows, 3).
        labels: Whatever each was started with, by row, the oldest first.
    """

    def __init__(self) -> None:
        self.bank = Bank()
        self.table = np.zeros(0, VOICE)
        self._grow(_FIRST_ROWS)
        self.labels: dict[int, Any] = {}
        self._clips: dict[int, Clip] = {}

    def start(
        self,
        clip: Clip,
        place: Place,
        label: Any = None,
        *,
        gain: float = 1.0,
        pitch: float = 1.0,
        near: float = NEAR,
        loops: bool = False,
        after: float = 0,
    ) -> int:
        """Start a sound `after` so many blocks, which may be in the past. Return its row."""
        if not self.bank.has_room_for(clip):
            self._repack(clip)
        row = self._free_row()
        sound = self.bank.start_of(clip), len(clip) - 1, loops, gain, pitch, near
        timing = after / BLOCKS_PER_SECOND, math.inf, math.nan
        _PACKED.pack_into(self._bytes, row * _PACKED.size, HELD, *place, *sound, *timing, gain)
        self._clips[row] = clip
        self.labels.pop(row, None)
        self.labels[row] = label
        return row

    def move(self, row: int, place: Place) -> None:
        """Have a voice reach `place` by the end of the next rendering."""
        self.places[row] = place

    def tune(self, row: int, gain: float, pitch: float) -> None:
        """Change how loud and how fast a voice plays."""
        voice = self.table[row]
        voice["gain"], voice["pitch"] = gain, pitch

    def loop(self, row: int) -> None:
        """Have a voice repeat after all, as if it had from the start."""
        self.table[row]["loops"] = True

    def stop(self, row: int, after: float = 0) -> None:
        """Fade a voice out `after` so many blocks, and give up its row."""
        self._states[row], self._stops_in[row] = RELEASED, after / BLOCKS_PER_SECOND

    def release(self, row: int) -> None:
        """Leave a voice that does not loop to play to its end, and give up its row."""
        self.stop(row, after=math.inf)

    def has_finished(self, row: int) -> bool:
        """Whether the last of a voice that does not loop has reached the listener."""
        voice = self.table[row]
        return bool(voice["cursor"] > voice["length"])

    def clear(self) -> None:
        """Silence every voice at once."""
        self._states[:] = FREE
        self.places[:] = ON_THE_LISTENER

    def in_use(self) -> list[int]:
        """Return the rows that are not free, the oldest first."""
        return [row for row in self.labels if self._states[row] != FREE]

    def _free_row(self) -> int:
        row = int(self._states.argmin())
        if self._states[row] == FREE:
            return row
        if (rows := len(self.table)) >= MAX_VOICES:
            raise HearingError(
                f"Over {MAX_VOICES} sounds would play at once. Put fewer emitters on actors."
            )
        self._grow(rows)
        return rows

    def _grow(self, rows: int) -> None:
        self.table = np.concatenate([self.table, np.zeros(rows, VOICE)])
        self.places, self._states = self.table["place"], self.table["state"]
        self._stops_in, self._bytes = self.table["stops_in"], self.table.view(np.uint8).data
        self.places[-rows:] = ON_THE_LISTENER

    def _repack(self, newcomer: Clip) -> None:
        self._clips = {row: self._clips[row] for row in self.in_use()}
        self.bank.clear_for([newcomer, *self._clips.values()])
        for row, clip in self._clips.items():
            self.table[row]["start"] = self.bank.start_of(clip)
