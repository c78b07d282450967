import numpy as np
import pytest
import torch

from playsense.dqn.senses import Cochlea

NOISE = np.random.default_rng(0).normal(0, 2000, 2000)


def hear(left, right):
    """Return the differences of level and phase in each band, the spectrum and the level."""
    audio = torch.from_numpy(np.column_stack([left, right]).astype(np.int16))
    difference, cosine, sine, spectrum, level = (
        Cochlea()(audio[None]).chunk(2, dim=1)[0][0].split(16)
    )
    return difference, torch.atan2(sine, cosine), spectrum, level


def test_a_louder_ear_shows_in_every_band():
    difference, phase, _, _ = hear(NOISE, NOISE / 2)
    np.testing.assert_allclose(difference, np.log(2), atol=0.01)
    np.testing.assert_allclose(phase, 0, atol=0.01)


def test_a_later_ear_shows_as_a_phase_that_grows_with_frequency():
    _, phase, _, _ = hear(NOISE[1:], NOISE[:-1])
    edges = np.array(Cochlea.BAND_EDGES)
    np.testing.assert_allclose(phase, np.pi * (edges[:-1] + edges[1:] - 1) / 128, atol=0.1)


def test_only_the_level_depends_on_loudness():
    *loud, loud_level = hear(NOISE, NOISE / 2)
    *quiet, quiet_level = hear(NOISE / 10, NOISE / 20)
    np.testing.assert_allclose(quiet, loud, atol=0.02)
    assert (loud_level - quiet_level).item() == pytest.approx(np.log(100) / 8, abs=0.01)


def test_a_sound_that_changes_sides_shows_as_a_change():
    left, right = np.r_[NOISE, NOISE / 2], np.r_[NOISE / 2, NOISE]
    audio = torch.from_numpy(np.column_stack([left, right]).astype(np.int16))
    change = Cochlea()(audio[None]).chunk(2, dim=1)[1]
    np.testing.assert_allclose(change[0, :16], -np.log(4), atol=0.02)


def test_silence_is_all_zeros_even_for_one_tic_at_the_lowest_rate():
    assert not Cochlea()(torch.zeros(1, 315, 2, dtype=torch.int16)).any()
