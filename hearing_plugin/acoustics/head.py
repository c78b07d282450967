"""Short filters for each ear and each direction, from a measured head.

The measurements are Gardner and Martin's (MIT Media Lab, 1994) of a KEMAR dummy, on rings 10
degrees of elevation apart. Each is split into a minimum-phase filter and a pure delay, because
those two can be interpolated round a ring without comb filtering, and the filter can be cut short.
"""

import functools
from importlib import resources
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playsense_jit import kernel

TAPS_PER_HZ = 24 / 22050  # 1.1 ms of response.
LEAD_SAMPLES = 3  # Room for the ringing that comes before a fractional delay.
LOWEST_MEASURED_HZ = 200  # The loudspeaker gave little below this.
HIGHEST_TIMED_HZ = 1500  # Above this, phase no longer tells people which ear was first.
LOWEST_RING, RING_DEGREES, RINGS = -40, 10, 14
_FFT_SIZE = 512


class Head(NamedTuple):
    """By `direction_index`, then by ear, left first."""

    taps: NDArray[np.float32]  # (directions, 2, a multiple of 6), last tap first.
    lag: NDArray[np.intp]  # (directions, 2): whole samples to wait before the taps.
    longest_lag: int


@kernel()
def direction_index(bearing: float, elevation: float) -> int:
    """Return the row of a `Head` for the nearest whole degree on the nearest ring."""
    ring = min(max(round((elevation - LOWEST_RING) / RING_DEGREES), 0), RINGS - 1)
    return ring * 360 + round(bearing) % 360


def no_head() -> Head:
    """Return filters that give both ears the sound as it is, wherever it comes from."""
    taps = np.zeros((RINGS * 360, 2, 6), np.float32)
    taps[..., -1] = 1
    return Head(taps, np.zeros(taps.shape[:2], np.intp), 0)


@functools.cache
def measured_head(sample_rate: int) -> Head:
    """Return the filters for 11,025, 22,050 or 44,100 Hz."""
    with (resources.files("hearing_plugin.maps") / "kemar.npz").open("rb") as file:
        stored = np.load(file)
        left_ear, elevation = stored["left_ear"], stored["elevation"]
        measured_rate = int(stored["sample_rate"])
    spectra = np.fft.rfft(left_ear.astype(np.float32), _FFT_SIZE)
    log_gain = np.log(np.abs(spectra) + 1)
    hertz = np.fft.rfftfreq(_FFT_SIZE, 1 / measured_rate)
    timed = (hertz > LOWEST_MEASURED_HZ) & (hertz < HIGHEST_TIMED_HZ)
    excess = (spectra / np.exp(_minimum_phase(log_gain)))[:, timed]
    delay = _delay(excess, hertz[timed]) * sample_rate

    # Dividing by the mean round the horizon removes the loudspeaker and the ear canal.
    log_gain -= np.log(np.mean(np.abs(spectra[elevation == 0]) ** 2, axis=0)) / 2
    lowest = timed.argmax()
    log_gain[:, :lowest] = log_gain[:, [lowest]]
    log_spectra = _minimum_phase(log_gain[:, : _FFT_SIZE // 2 * sample_rate // measured_rate + 1])

    rings = [elevation == LOWEST_RING + ring * RING_DEGREES for ring in range(RINGS)]
    delay = _in_step([_to_each_degree(delay[ring]) for ring in rings])
    lag, fraction = np.divmod(delay, 1)
    log_spectra = np.stack([_to_each_degree(log_spectra[ring]) for ring in rings])
    taps = _taps(log_spectra, fraction + LEAD_SAMPLES, round(TAPS_PER_HZ * sample_rate))

    # The dummy is symmetric: the right ear at a bearing is the left ear at its negative.
    ears = np.outer(np.arange(360), [1, -1])
    return Head(
        np.ascontiguousarray(taps[:, ears, ::-1], np.float32).reshape(RINGS * 360, 2, -1),
        lag[:, ears].astype(np.intp).reshape(-1, 2),
        int(lag.max()),
    )


def _minimum_phase(log_gain: NDArray[Any]) -> NDArray[Any]:
    """Return the log spectra with these gains whose energy comes earliest: a folded cepstrum."""
    cepstrum = np.fft.irfft(log_gain)
    half = cepstrum.shape[1] // 2
    cepstrum[:, 1:half] *= 2
    cepstrum[:, half + 1 :] = 0
    return np.fft.rfft(cepstrum)


def _delay(excess: NDArray[Any], hertz: NDArray[Any]) -> NDArray[np.float64]:
    """Return the delays, in seconds after the first, that best explain these spectra."""
    seconds = np.linspace(-1e-3, 1e-3, 1001)
    undo = np.exp(2j * np.pi * np.outer(hertz, seconds)).astype(np.complex64)
    delay: NDArray[np.float64] = seconds[((excess * excess[0].conj()) @ undo).real.argmax(axis=1)]
    return delay


def _in_step(rings: list[NDArray[np.float64]]) -> NDArray[np.float64]:
    """Give all rings one mean delay, from 0: the loudspeaker's distance differed among them."""
    delay: NDArray[np.float64] = np.array([ring - ring.mean() for ring in rings])
    return delay - float(delay.min())


def _taps(log_spectra: NDArray[Any], delay: NDArray[Any], count: int) -> NDArray[Any]:
    """Return the start of each filter's response, delayed by some samples and faded out."""
    radians_per_sample = np.linspace(0, np.pi, log_spectra.shape[-1], dtype=np.float32)
    phase = log_spectra.imag - delay.astype(np.float32)[..., None] * radians_per_sample
    spectra = np.exp(log_spectra.real) * (np.cos(phase) + 1j * np.sin(phase))
    taps = np.fft.irfft(spectra)[..., :count]
    taps[..., -count // 4 :] *= np.linspace(1, 0, count // 4 + 2)[1:-1]
    return taps


def _to_each_degree(values: NDArray[Any]) -> NDArray[Any]:
    """Interpolate along the first axis, which goes once round the head."""
    before, share = np.divmod(np.arange(360, dtype=np.float32) * len(values) / 360, 1)
    index = before.astype(int)
    blended: NDArray[Any] = (
        values[index].T * (1 - share) + values[(index + 1) % len(values)].T * share
    )
    return blended.T
