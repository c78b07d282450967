"""Sounds that start, change and stop."""

import numpy as np
import pytest

from hearing_plugin.acoustics import clips
from hearing_plugin.acoustics.clips import prepare_clip
from hearing_plugin.acoustics.scene import Pose, Scene
from hearing_plugin.acoustics.voices import ON_THE_LISTENER

STILL = Pose(0, 0, 0)


def tone(hertz=440, tics=35):
    samples = np.sin(np.arange(630 * tics) * 2 * np.pi * hertz / 22050) / 2
    return prepare_clip(samples.astype(np.float32), 22050, 22050)


def test_a_sound_plays_once_from_its_tic_and_then_frees_its_row(measure):
    scene = Scene(22050)
    scene.voices.release(scene.voices.start(tone(tics=7), ON_THE_LISTENER, after=3))
    heard = measure.by_tic(scene.render(STILL, 14)) > 2500
    assert np.flatnonzero(heard).tolist() == list(range(3, 10))
    assert len(scene.sources(STILL)) == 1
    assert not scene.render(STILL, 1).any()
    assert scene.sources(STILL) == []


def test_a_sound_that_began_in_the_past_is_joined_in_its_course(measure):
    scene = Scene(22050)
    scene.voices.start(tone(tics=7), ON_THE_LISTENER, after=-4)
    assert (measure.by_tic(scene.render(STILL, 7)) > 2500).sum() == 3


def test_what_is_on_its_way_still_arrives_after_a_distant_sound_stops(measure):
    scene = Scene(22050)
    scene.voices.stop(scene.voices.start(tone(), (343 * 32 * 10 / 35, 0, 0)), after=5)
    heard = np.flatnonzero(measure.by_tic(scene.render(STILL, 30)) > 50)
    assert (heard[0], heard[-1]) == pytest.approx((10, 15), abs=1)


@pytest.mark.parametrize("pitch", [0.5, 1.5, 4])
def test_pitch_is_a_factor_on_the_frequency(measure, pitch):
    scene = Scene(22050)
    scene.voices.start(tone(), (100, 0, 0), pitch=pitch, loops=True)
    assert measure.hertz(scene.render(STILL, 35)) == pytest.approx(440 * pitch, abs=1)


def test_changing_and_stopping_a_voice_makes_no_click(measure):
    scene = Scene(22050)
    row = scene.voices.start(tone(), (100, 50, 0), loops=True)
    scene.render(STILL, 3)
    steps = []
    for gain, pitch in [(1, 1), (0.1, 1), (1, 1.12), (0, 0.94), (1, 1)]:
        scene.voices.tune(row, gain, pitch)
        steps.append(scene.render(STILL, 2))
    scene.voices.stop(row)
    audio = np.concatenate([*steps, scene.render(STILL, 4)])
    assert not audio[-630:].any()
    assert measure.worst_click(audio) < -45


def test_a_loop_is_undisturbed_as_thousands_of_others_pass_through_a_bank_that_stays_small():
    busy, calm = Scene(22050), Scene(22050)
    for scene in (busy, calm):
        scene.voices.start(tone(), (100, 50, 0), loops=True)
    silence = np.zeros(20_001, np.float32)
    for _ in range(100):
        for _ in range(20):
            busy.voices.stop(busy.voices.start(silence.copy(), (0, 99, 0)))
        np.testing.assert_array_equal(busy.render(STILL, 2), calm.render(STILL, 2))
    assert len(busy.voices.table) <= 64
    assert len(busy.voices.bank.samples) == clips._LEAST_CAPACITY
