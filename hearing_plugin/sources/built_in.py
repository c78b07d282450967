"""Sounds that come with the package. They are computed, and each loops without a seam."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

RATE = 44_100
_SECONDS = 2
_STEPS_PER_SECOND = 4  # Doom's actors all run.


def _time() -> NDArray[np.float64]:
    return np.arange(RATE * _SECONDS) / RATE


def _noise() -> NDArray[np.float64]:
    """White noise."""
    return np.random.default_rng(0).uniform(-0.8, 0.8, RATE * _SECONDS)


def _beacon() -> NDArray[np.float64]:
    """A throbbing chord, over a hiss that gives the ears something to compare in every band."""
    time = _time()
    chord = np.sin(math.tau * np.outer(time, [220, 330, 440, 550])).mean(axis=1)
    beacon: NDArray[np.float64] = chord * (0.4 + 0.2 * np.sin(math.tau * 2 * time)) + _noise() / 2
    return beacon


def _footsteps() -> NDArray[np.float64]:
    """Boots on grit: a thud, and a scuff that lasts until the next, so that no step is silent."""
    since = _time() % (1 / _STEPS_PER_SECOND)
    attack = 1 - np.exp(-since / 0.001)
    thud = np.sin(math.tau * 110 * since) * np.exp(-since / 0.025)
    grit = (_noise() + np.roll(_noise(), 1) + np.roll(_noise(), 2)) / 2
    steps: NDArray[np.float64] = attack * 0.6 * (thud + grit * np.exp(-since / 0.06))
    return steps


BUILT_IN: dict[str, Callable[[], NDArray[np.float64]]] = {
    "beacon": _beacon,
    "footsteps": _footsteps,
    "noise": _noise,
}
