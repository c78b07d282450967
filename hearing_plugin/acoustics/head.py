"""Short filters for each ear and each degree of bearing, from a measured head.

The measurements are Gardner and Martin's (MIT Media Lab, 1994) of a KEMAR dummy, every 5 degrees
round the horizon. Each is split into a minimum-phase filter and a pure delay, because those two
can be interpolated between bearings without comb filtering, and the filter can be cut short.
"""

import functools
from importlib import resources
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TAPS_PER_HZ = 24 / 22050  # 1.1 ms of response.
LEAD_SAMPLES = 3  # Room for the ringing that comes before a fractional delay.
LOWEST_MEASURED_HZ = 200  # The loudspeaker gave little below this.
HIGHEST_TIMED_HZ = 1500  # Above this, phase no longer tells people which ear was first.
_FFT_SIZE = 512


class Head(NamedTuple):
    """By whole degree of bearing, then by ear, left first."""

    taps: NDArray[np.float32]  # (360, 2, a multiple of 6), last tap first.
    lag: NDArray[np.intp]  # (360, 2): whole samples to wait before the taps.
    longest_lag: int


@functools.cache
def measured_head(sample_rate: int) -> Head:
    """Return the filters for 11,025, 22,050 or 44,100 Hz."""
    with (resources.files("hearing_plugin.maps") / "kemar.npz").open("rb") as file:
        stored = np.load(file)
        left_ear, measured_rate = stored["left_ear"], int(stored["sample_rate"])
    spectra = np.fft.rfft(left_ear, _FFT_SIZE)
    log_gain = np.log(np.abs(spectra) + 1)
    hertz = np.fft.rfftfreq(_FFT_SIZE, 1 / measured_rate)
    timed = (hertz > LOWEST_MEASURED_HZ) & (hertz < HIGHEST_TIMED_HZ)
    delay = _delay(timed * spectra / _minimum_phase(log_gain)) * sample_rate / measured_rate

    # Dividing by the mean over bearings removes the loudspeaker and the ear canal.
    log_gain -= np.log(np.mean(np.abs(spectra) ** 2, axis=0)) / 2
    lowest = timed.argmax()
    log_gain[:, :lowest] = log_gain[:, [lowest]]
    log_gain = log_gain[:, : _FFT_SIZE // 2 * sample_rate // measured_rate + 1]

    lag, fraction = np.divmod(_to_each_degree(delay), 1)
    radians_per_sample = np.linspace(0, np.pi, log_gain.shape[1])
    shift = np.exp(-1j * np.outer(fraction + LEAD_SAMPLES, radians_per_sample))
    n_taps = round(TAPS_PER_HZ * sample_rate)
    taps = np.fft.irfft(_minimum_phase(_to_each_degree(log_gain)) * shift)[:, :n_taps]
    taps[:, -n_taps // 4 :] *= np.linspace(1, 0, n_taps // 4 + 2)[1:-1]

    # The dummy is symmetric: the right ear at a bearing is the left ear at its negative.
    ears = np.outer(np.arange(360), [1, -1])
    return Head(
        np.ascontiguousarray(taps[ears][..., ::-1], np.float32),
        lag[ears].astype(np.intp),
        int(lag.max()),
    )


def _minimum_phase(log_gain: NDArray[np.float64]) -> NDArray[np.complex128]:
    """Return the spectra with these gains whose energy comes earliest, by folding the cepstrum."""
    cepstrum = np.fft.irfft(log_gain)
    half = cepstrum.shape[1] // 2
    cepstrum[:, 1:half] *= 2
    cepstrum[:, half + 1 :] = 0
    return np.exp(np.fft.rfft(cepstrum))


def _delay(excess: NDArray[np.complex128], finer: int = 16) -> NDArray[np.float64]:
    """Return the delays, in samples after the earliest, that best explain these spectra."""
    size = _FFT_SIZE * finer
    correlation = np.fft.fftshift(np.fft.irfft(excess * excess[0].conj(), size), axes=1)
    delay: NDArray[np.float64] = correlation.argmax(axis=1) / finer
    return delay - float(delay.min())


def _to_each_degree(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Interpolate along the first axis, which goes once round the head."""
    before, share = np.divmod(np.arange(360) * len(values) / 360, 1)
    index = before.astype(int)
    blended: NDArray[np.float64] = (
        values[index].T * (1 - share) + values[(index + 1) % len(values)].T * share
    )
    return blended.T
