import numpy as np
import pytest

from hearing_plugin.tasks import speech

TIME = np.arange(round(1.16 * speech.RATE)) / speech.RATE


@pytest.mark.parametrize("hertz", [80, 123.4, 220, 350])
def test_the_pitch_is_the_fundamental_though_a_harmonic_is_louder(hertz):
    sound = sum(
        size * np.sin(2 * np.pi * n * hertz * TIME) for n, size in [(1, 1), (2, 1.3), (3, 1)]
    )
    assert speech.track_pitch(sound) == pytest.approx(np.full(114, hertz), rel=0.005)


def test_windows_of_30_ms_come_every_10_ms():
    pitch = speech.track_pitch(np.sin(2 * np.pi * (100 * TIME + 50 * TIME**2)))
    middles = 0.015 + 0.010 * np.arange(114)
    assert pitch == pytest.approx(100 + 100 * middles, abs=0.5)


def test_noise_and_silence_have_no_pitch():
    assert not speech.track_pitch(np.random.default_rng(0).normal(size=len(TIME))).any()
    assert not speech.track_pitch(np.zeros(len(TIME))).any()


def test_the_voice_rises_by_an_octave_as_the_goal_nears():
    heard = np.array([speech.hear("pitch", distance) for distance in range(2112, -1, -96)])
    assert (heard > 0).mean(axis=1).min() > 0.6
    assert (np.diff(heard[:, 0]) > 0).all()
    assert heard[-1, 0] / heard[0, 0] == pytest.approx(2, rel=0.03)


def test_the_raw_samples_are_the_start_of_the_same_sound():
    np.testing.assert_array_equal(speech.hear("raw", 0), speech.speak(2)[:100])
    assert np.abs(speech.hear("raw", 2000) - speech.hear("raw", 1900)).max() > 0.1


def test_changing_what_was_heard_changes_nothing_later():
    speech.hear("raw", 500)[:] = 0
    assert speech.hear("raw", 500).any()
