"""Reverberation, measured on the samples and held against pyroomacoustics."""

import numpy as np
import pyroomacoustics as pra
import pytest

from hearing_plugin.acoustics.clips import prepare_clip
from hearing_plugin.acoustics.geometry import Geometry
from hearing_plugin.acoustics.room import ABSORPTION
from hearing_plugin.acoustics.scene import Pose, Scene

SCATTERING = 0.5  # Of each reflection. Between mirrors a low, wide room would ring much longer.
SOURCE, LISTENER = np.array([0.3, 0.4]), np.array([0.6, 0.55])  # As shares of the room.


def response(size, rate=22050, **switches):
    """What is heard of a click in a room of this width, depth and height."""
    width, depth, height = size
    corners = np.array([(0, 0), (0, depth), (width, depth), (width, 0)])
    scene = Scene(rate, **switches)
    scene.set_geometry(Geometry(np.hstack([corners, np.roll(corners, 1, axis=0)]), height=height))
    click = prepare_clip(np.eye(1, 400, 200, dtype=np.float32)[0], rate, rate)
    level = np.hypot(*((SOURCE - LISTENER) * size[:2])) / 64
    scene.voices.start(click, (*(SOURCE * size[:2]), 0), gain=level)
    return scene.render(Pose(*(LISTENER * size[:2]), 0), 105).astype(float)


def seconds_to_ring_out(audio, rate=22050):
    """From the decay of the first 20 dB after the direct sound."""
    echoes = audio[np.abs(audio).argmax() + rate // 200 :]
    return pra.experimental.measure_rt60(echoes, rate, decay_db=20)


def simulated_seconds(size):
    metres = np.array(size) / 32
    pra.random.seed(0)
    material = pra.Material(ABSORPTION, SCATTERING)
    room = pra.ShoeBox(metres, fs=8000, materials=material, max_order=3)
    room.set_ray_tracing(n_rays=5000, receiver_radius=1)
    room.add_source([*(SOURCE * metres[:2]), 1.3])
    room.add_microphone([*(LISTENER * metres[:2]), 1.4])
    room.compute_rir()
    return seconds_to_ring_out(room.rir[0][0], 8000)


@pytest.mark.parametrize("size", [(224, 160, 112), (768, 640, 128), (1536, 896, 384)])
def test_a_room_rings_about_as_long_as_in_pyroomacoustics(size):
    ours, theirs = seconds_to_ring_out(response(size)[:, 0]), simulated_seconds(size)
    print(f"{size}: {ours:.2f} s against {theirs:.2f} s")
    assert ours == pytest.approx(theirs, rel=0.25)


@pytest.mark.parametrize("rate", [11025, 44100])
def test_the_sample_rate_does_not_change_how_long_a_room_rings(rate):
    usual = seconds_to_ring_out(response((512, 384, 128))[:, 0])
    found = seconds_to_ring_out(response((512, 384, 128), rate)[:, 0], rate)
    assert found == pytest.approx(usual, rel=0.1)


def test_echoes_have_no_direction_and_stay_below_the_direct_sound(measure):
    direct = response((1024, 1024, 256), reverb=False)
    echoes = response((1024, 1024, 256)) - direct
    assert not direct[3000:].any()
    assert abs(np.corrcoef(echoes.T)[0, 1]) < 0.2
    assert measure.level_difference(echoes) == pytest.approx(0, abs=1.5)
    assert -20 < measure.level(echoes) - measure.level(direct) < -9


def test_open_ground_does_not_ring():
    scene = Scene(22050)
    scene.voices.start(np.ones(101, np.float32), (100, 0, 0))
    assert not scene.render(Pose(0, 0, 0), 10)[630:].any()
