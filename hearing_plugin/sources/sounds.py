"""Sound files and arrays as users have them, checked and mixed to one channel."""

import contextlib
import os
from collections.abc import Hashable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import soundfile
from numpy.typing import ArrayLike, NDArray

from hearing_plugin.checks import check_range
from hearing_plugin.errors import HearingError

Sound = str | os.PathLike[str] | tuple[ArrayLike, float]
Mono = tuple[NDArray[np.float32], float]
"""Samples with full scale at 1, and their rate."""

MAX_SECONDS = 600
MAX_CHANNELS = 8
MAX_SAMPLES = 2**27  # In all channels: ten minutes of stereo at 96 kHz.
MAX_RATE = 1e6
MAX_PEAK = 2**31  # Floats are meant to lie within 1, but some hold the values of integers.
_UNKNOWN_LENGTH = 2**63 - 1  # Of a FLAC file that was written to a pipe.


def load_sound(sound: Sound) -> Mono:
    """Return the sound in a file, or in a pair of samples and their rate.

    >>> load_sound((np.array([[16384, 0], [-32768, -32768]], np.int16), 8000))
    (array([ 0.25, -1.  ], dtype=float32), 8000.0)
    """
    if isinstance(sound, str | os.PathLike):
        with Path(sound).open("rb") as stream:
            return decode(stream, str(sound))
    match sound:
        case (samples, int() | float() | np.number() as rate):
            return check_samples(_as_array(samples), rate, "The sound")
    raise HearingError("Give a sound as a file, a name, or a (samples, rate) pair in that order.")


def fingerprint(sound: Sound) -> Hashable:
    """Return something that two sounds share only if they are the same, as they are now."""
    match sound:
        case (samples, rate):
            array = _as_array(samples)
            return hash(array.tobytes()), array.shape, array.dtype, str(rate)
        case str() | os.PathLike() if is_file(sound):
            status = Path(sound).stat()
            return os.fspath(sound), status.st_ino, status.st_size, status.st_mtime_ns
    return sound if isinstance(sound, str) else id(sound)


def is_file(sound: str | os.PathLike[str]) -> bool:
    """`Path.is_file` would raise for a name that is too long to be one."""
    return os.path.isfile(sound)  # noqa: PTH113


def _as_array(samples: ArrayLike) -> NDArray[Any]:
    try:
        return np.asarray(samples)
    except ValueError:
        raise HearingError("The sound's rows differ in length. Give (samples, channels).") from None


class _Forgiving:
    """A damaged file makes libsndfile seek out of range. An error there would only be printed."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self.read, self.tell = stream, stream.read, stream.tell

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> None:
        with contextlib.suppress(ValueError, OSError, OverflowError):
            self._stream.seek(offset, whence)


def decode(stream: BinaryIO, name: str) -> Mono:
    """Return the sound in an open file."""
    try:
        with soundfile.SoundFile(_Forgiving(stream)) as file:
            if file.frames == _UNKNOWN_LENGTH:
                raise HearingError(f"{name} does not state its length. Save it again, to a file.")
            _check_size(file.frames, file.channels, file.samplerate, name)
            return check_samples(file.read(dtype="float32"), file.samplerate, name)
    except soundfile.LibsndfileError as error:
        raise HearingError(
            f"{name} cannot be read as sound: {error.error_string}\n"
            "Save it as WAV, FLAC, OGG or MP3."
        ) from error


def check_samples(samples: NDArray[Any], rate: float, name: str) -> Mono:
    """Return samples of any usual type and shape. `name` is for the error."""
    if samples.size == 0:
        raise HearingError(f"{name} has no samples. Give a sound with some.")
    if samples.ndim not in (1, 2) or samples.size > MAX_CHANNELS * len(samples):
        raise HearingError(
            f"{name} has the shape {samples.shape}. "
            f"Give (samples,), or (samples, channels) with at most {MAX_CHANNELS} channels."
        )
    _check_size(len(samples), samples.size // len(samples), rate, name)
    if samples.dtype.kind in "iu" and samples.itemsize <= 4:
        half_range = 2.0 ** (8 * samples.itemsize - 1)
        samples = samples / half_range - (samples.dtype.kind == "u")
    elif samples.dtype.kind != "f":
        raise HearingError(f"{name} holds {samples.dtype}. Give floats from -1 to 1, or int16.")
    if not np.abs(samples).max() <= MAX_PEAK:
        raise HearingError(f"{name} holds NaN or huge values. Give floats from -1 to 1.")
    return samples.reshape(len(samples), -1).mean(axis=1, dtype=np.float32), float(rate)


def _check_size(frames: int, channels: int, rate: float, name: str) -> None:
    check_range(f"{name}: its rate in Hz", rate, 1.0, MAX_RATE)
    if (seconds := frames / rate) > MAX_SECONDS:
        raise HearingError(
            f"{name} lasts {seconds:.0f} s, and the limit is {MAX_SECONDS} s. Cut a loop from it."
        )
    check_range(f"{name}: its number of samples", frames * channels, 0, MAX_SAMPLES)
