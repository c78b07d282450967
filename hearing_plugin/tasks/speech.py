"""The cue of Woubie et al. (2019): a voice that rises as the goal nears, and its features."""

import functools
from importlib import resources

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from hearing_plugin.sources.sounds import load_sound

RATE = 22_050
FARTHEST = 2112  # Map units from the goal, at which the voice has its own pitch.
NOTES = 528  # In the octave that it rises: one for every 4 units.

WINDOWS, WINDOW, HOP = 114, round(0.030 * RATE), 0.010 * RATE
LOWEST_HZ, HIGHEST_HZ = 70, 400
RAW_SAMPLES = 100
_MOST_APERIODIC = 0.3  # Beyond that share of its power, a window is not voiced.


def space_of(feature: str) -> spaces.Box:
    """Return the space of what `hear` gives."""
    if feature == "pitch":
        return spaces.Box(0, HIGHEST_HZ, (WINDOWS,), np.float32)
    return spaces.Box(-1, 1, (RAW_SAMPLES,), np.float32)


def hear(feature: str, distance: float) -> NDArray[np.float32]:
    """Return the "pitch" or the "raw" samples of the voice, at a distance from the goal."""
    return _feature(feature, round(NOTES * max(0, 1 - distance / FARTHEST))).copy()


def speak(speed: float) -> NDArray[np.float32]:
    """Return 1.16 s of the voice, played faster and so higher by a factor from 1 to 2."""
    voice = _recording()
    times = speed * np.arange(round((WINDOWS - 1) * HOP) + WINDOW)
    return np.asarray(np.interp(times, np.arange(len(voice)), voice), np.float32)


def track_pitch(sound: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the pitch of each window in Hz, or 0 where it has none.

    This is YIN (de Cheveigné and Kawahara 2002): the period is the first delay at which the window
    is nearly the same as itself.

    >>> tone = np.sin(2 * np.pi * 150 * np.arange(26_000) / RATE)
    >>> np.unique(track_pitch(tone).round())
    array([150.], dtype=float32)
    """
    starts = np.round(np.arange(WINDOWS) * HOP).astype(int)
    misfit = _misfit(sound[starts[:, None] + np.arange(WINDOW)].astype(float))
    before, here, after = misfit[:, :-2], misfit[:, 1:-1], misfit[:, 2:]
    delays = np.arange(1, here.shape[1] + 1)
    is_period = (here < _MOST_APERIODIC) & (here < before) & (here <= after)
    is_period &= delays > RATE / HIGHEST_HZ + 1
    voiced, first = is_period.any(axis=1), is_period.argmax(axis=1)
    low, middle, high = (each[voiced, first[voiced]] for each in (before, here, after))
    between_samples = (low - high) / (low - 2 * middle + high) / 2  # The foot of a parabola.
    pitch = np.zeros(WINDOWS, np.float32)
    pitch[voiced] = RATE / (delays[first[voiced]] + between_samples)
    return pitch


def _misfit(windows: NDArray[np.float64]) -> NDArray[np.float64]:
    """How each window differs from itself at each delay: 0 not at all, and 1 as noise does."""
    delays = np.arange(RATE // LOWEST_HZ)
    spectrum = np.fft.rfft(windows, 1024)  # Long enough that no delay wraps round.
    likeness = np.fft.irfft(np.abs(spectrum) ** 2)[:, delays]
    from_start, from_end = (np.cumsum(way**2, axis=1) for way in (windows, windows[:, ::-1]))
    power = (from_start + from_end)[:, WINDOW - 1 - delays]
    misfit: NDArray[np.float64] = 1 - 2 * likeness / (power + 1e-9)
    return misfit


@functools.cache
def _feature(feature: str, note: int) -> NDArray[np.float32]:
    sound = speak(2 ** (note / NOTES))
    return track_pitch(sound) if feature == "pitch" else sound[:RAW_SAMPLES].copy()


@functools.cache
def _recording() -> NDArray[np.float32]:
    file = resources.files("hearing_plugin.maps") / "speech.flac"
    samples, _ = load_sound(str(file))
    loudest: np.float32 = np.abs(samples).max()
    return samples / loudest
