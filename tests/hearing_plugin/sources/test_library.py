import contextlib
import io
import itertools

import numpy as np
import pytest
import soundfile
import vizdoom

from hearing_plugin import HearingError
from hearing_plugin.acoustics.clips import OVERSAMPLING
from hearing_plugin.sources.built_in import BUILT_IN
from hearing_plugin.sources.library import Library
from hearing_plugin.sources.sounds import decode, load_sound


def load(sound):
    return Library(vizdoom.DoomGame(), 22050).clip(sound)


def tone(hertz, rate):
    return 0.5 * np.sin(np.arange(rate) * 2 * np.pi * hertz / rate)


@pytest.mark.parametrize(
    ("name", "rate", "channels"),
    [
        ("a.wav", 8000, 1),
        ("é b.WAV", 96000, 2),
        ("a.flac", 44100, 2),
        ("a.ogg", 48000, 1),
        ("a.mp3", 44100, 2),
    ],
)
def test_a_file_keeps_its_pitch_and_level(tmp_path, name, rate, channels):
    soundfile.write(tmp_path / name, np.tile(tone(1000, rate)[:, None], channels), rate)
    loop = load(tmp_path / name)[:-1]
    hertz = np.fft.rfftfreq(len(loop), 1 / (22050 * OVERSAMPLING))
    assert hertz[np.abs(np.fft.rfft(loop)).argmax()] == pytest.approx(1000, abs=2)
    assert loop.std() == pytest.approx(0.5 / np.sqrt(2), rel=0.08)


def test_what_the_sample_rate_cannot_hold_is_removed_and_not_aliased():
    assert load((tone(15000, 44100), 44100)).std() < 1e-4


@pytest.mark.parametrize(
    "samples",
    [np.uint8([192, 64]), np.int16([16384, -16384]), np.int32([2**30, -(2**30)]), [0.5, -0.5]],
)
def test_every_sample_type_has_the_same_full_scale(samples):
    assert load_sound((samples, 8000))[0].tolist() == [0.5, -0.5]


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_sounds_are_loud_and_in_range(name):
    samples = load(name)
    assert samples.std() > 0.1
    assert np.abs(samples).max() <= 1.5


@pytest.mark.parametrize(
    ("sound", "message"),
    [
        ("absent.wav", "no sound file at absent.wav"),
        ("weapons/banjo", "no such sound in the game"),
        (__file__, "cannot be read as sound"),
        (np.zeros(10), r"\(samples, rate\) pair"),
        ((8000, np.zeros(10)), "in that order"),
        ((np.zeros(0), 8000), "no samples"),
        ((np.zeros((2, 100)), 8000), r"\(samples, channels\)"),
        (([0.0, np.nan], 8000), "NaN"),
        (([0, 1], 8000), "int64"),
        (([0.0], 0), "rate in Hz must be from 1"),
        (([0.0], 10**400), "rate in Hz"),
        ("a" * 300 + ".wav", "no sound file"),
        ((np.zeros(601), 1), "limit is 600 s"),
    ],
)
def test_a_bad_sound_is_refused_with_its_cause(sound, message):
    with pytest.raises(HearingError, match=message):
        load(sound)


@pytest.mark.parametrize("name", ["weapons/pistol", "DSPISTOL", "grunt/attack"])
def test_a_sound_of_the_wads_goes_by_its_name_its_lump_or_an_alias(name):
    assert load(name).std() > 0.01
    np.testing.assert_array_equal(load(name), load("dspistol"))


def test_the_engines_own_sounds_are_flac():
    assert load("misc/secret").std() > 0.01


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("kind", ["WAV", "AIFF", "FLAC"])
def test_a_file_with_a_damaged_header_is_read_or_refused(kind):
    soundfile.write(file := io.BytesIO(), np.zeros(50), 8000, format=kind)
    whole = file.getvalue()
    for at, damage in itertools.product(range(60), (b"\0\0", b"\xff" * 4)):
        with contextlib.suppress(HearingError):
            samples, _ = decode(io.BytesIO(whole[:at] + damage + whole[at + len(damage) :]), "It")
            assert np.isfinite(samples).all()
