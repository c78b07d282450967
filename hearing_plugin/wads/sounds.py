"""The sounds of a game's WADs, by name."""

import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hearing_plugin.wads.loaded import Lumps, Scripts
from hearing_plugin.wads.sndinfo import SoundNames

MAX_SNDINFO_BYTES = 2**22

_DMX_HEADER = struct.Struct("<HHI")  # The number 3, the sample rate, and the count of samples.
_DMX_USUAL_RATE = 11_025


class SoundLump(NamedTuple):
    """A sound as it is stored: in Doom's own format, DMX, or as a sound file."""

    data: bytes
    volume: float


class WadSounds:
    """Finds sounds among lumps."""

    def __init__(self, lumps: Lumps) -> None:
        self._lumps = lumps
        scripts = Scripts(lumps, "sndinfo", MAX_SNDINFO_BYTES)
        self._names = SoundNames(lumps.family, scripts.include)
        for text in scripts:
            self._names.read(text)

    def find(self, name: str) -> SoundLump | None:
        """Return the sound with this name, such as "weapons/pistol" or its lump's, "DSPISTOL"."""
        name = name.lower()
        entry = self._lumps.get(self._names.lump_for(name) or name)
        data = entry.read() if entry else b""
        return SoundLump(data, self._names.volumes.get(name, 1.0)) if data else None


def pack_dmx(samples: bytes, rate: int) -> bytes:
    """Return a sound lump that holds unsigned 8-bit samples."""
    return _DMX_HEADER.pack(3, rate, len(samples)) + samples


def unpack_dmx(data: bytes) -> tuple[NDArray[np.uint8], int] | None:
    """Return the samples of a sound lump and their rate, or None if it is not in DMX format."""
    if len(data) >= _DMX_HEADER.size:
        kind, rate, count = _DMX_HEADER.unpack_from(data)
        if kind == 3 and count <= len(data) - _DMX_HEADER.size:
            return np.frombuffer(data, np.uint8, count, _DMX_HEADER.size), rate or _DMX_USUAL_RATE
    return None
