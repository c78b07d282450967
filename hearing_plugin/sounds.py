"""Sounds as users give them (a file, an array or a built-in name), made ready to play."""

import functools
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from numpy.typing import ArrayLike, NDArray

from hearing_plugin.acoustics.loops import prepare_loop
from hearing_plugin.errors import HearingError

Sound = str | os.PathLike[str] | tuple[ArrayLike, float]
Clip = tuple[NDArray[np.float32], float]

MAX_SECONDS = 600
MAX_CHANNELS = 8
MAX_PEAK = 2**31  # Floats are meant to lie within 1, but some hold the values of integers.
_BUILT_IN_RATE = 44_100
_BUILT_IN_SECONDS = 2


def load_loop(sound: Sound, sample_rate: int) -> NDArray[np.float32]:
    """Return a sound as the renderer plays it."""
    if isinstance(sound, str) and sound in BUILT_IN:
        return _built_in_loop(sound, sample_rate)
    return prepare_loop(*load_sound(sound), sample_rate)


@functools.cache  # A task places its sound anew in each episode.
def _built_in_loop(name: str, sample_rate: int) -> NDArray[np.float32]:
    return prepare_loop(BUILT_IN[name]().astype(np.float32), _BUILT_IN_RATE, sample_rate)


def load_sound(sound: Sound) -> Clip:
    """Return the samples of a file or an array, in one channel with full scale at 1, and the rate.

    >>> load_sound((np.array([[16384, 0], [-32768, -32768]], np.int16), 8000))
    (array([ 0.25, -1.  ], dtype=float32), 8000.0)
    """
    if isinstance(sound, str | os.PathLike):
        return _read(Path(sound))
    match sound:
        case (samples, int() | float() | np.number() as rate):
            return _checked(np.asarray(samples), float(rate), "The sound")
    raise HearingError(
        "Give a sound as a file, a built-in name, or a (samples, rate) pair in that order."
    )


def _read(path: Path) -> Clip:
    if not path.is_file():
        raise HearingError(
            f"There is no sound file at {path}.\n"
            f"Give a file, a (samples, rate) pair or a built-in name: {', '.join(BUILT_IN)}"
        )
    try:
        with path.open("rb") as stream, soundfile.SoundFile(stream) as file:
            _check_duration(file.frames / file.samplerate, str(path))
            return _checked(file.read(dtype="float32"), file.samplerate, str(path))
    except soundfile.LibsndfileError as error:
        raise HearingError(
            f"{path} cannot be read as sound: {error.error_string}\n"
            "Save it as WAV, FLAC, OGG or MP3."
        ) from error


def _checked(samples: NDArray[Any], rate: float, name: str) -> Clip:
    if not 0 < rate < math.inf:
        raise HearingError(f"{name} has a rate of {rate}. Give its samples per second.")
    if samples.size == 0:
        raise HearingError(f"{name} has no samples. Give a sound with some.")
    if samples.ndim not in (1, 2) or samples.size > MAX_CHANNELS * len(samples):
        raise HearingError(
            f"{name} has the shape {samples.shape}. "
            f"Give (samples,), or (samples, channels) with at most {MAX_CHANNELS} channels."
        )
    _check_duration(len(samples) / rate, name)
    if samples.dtype.kind in "iu" and samples.itemsize <= 4:
        half_range = 2.0 ** (8 * samples.itemsize - 1)
        samples = samples / half_range - (samples.dtype.kind == "u")
    elif samples.dtype.kind != "f":
        raise HearingError(f"{name} holds {samples.dtype}. Give floats from -1 to 1, or int16.")
    if not np.abs(samples).max() <= MAX_PEAK:
        raise HearingError(f"{name} holds NaN or huge values. Give floats from -1 to 1.")
    return samples.reshape(len(samples), -1).mean(axis=1, dtype=np.float32), float(rate)


def _check_duration(seconds: float, name: str) -> None:
    if seconds > MAX_SECONDS:
        raise HearingError(
            f"{name} lasts {seconds:.0f} s, and the limit is {MAX_SECONDS} s. Cut a loop from it."
        )


def _noise() -> NDArray[np.float64]:
    """White noise."""
    return np.random.default_rng(0).uniform(-0.8, 0.8, _BUILT_IN_RATE * _BUILT_IN_SECONDS)


def _beacon() -> NDArray[np.float64]:
    """A throbbing chord, over a hiss that gives the ears something to compare in every band."""
    time = np.arange(_BUILT_IN_RATE * _BUILT_IN_SECONDS) / _BUILT_IN_RATE
    chord = np.sin(math.tau * np.outer(time, [220, 330, 440, 550])).mean(axis=1)
    beacon: NDArray[np.float64] = chord * (0.4 + 0.2 * np.sin(math.tau * 2 * time)) + _noise() / 2
    return beacon


BUILT_IN: dict[str, Callable[[], NDArray[np.float64]]] = {"beacon": _beacon, "noise": _noise}
