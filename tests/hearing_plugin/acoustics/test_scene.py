"""What a listener hears, measured on the samples and held against formulas."""

import numpy as np
import pytest

from hearing_plugin.acoustics.clips import prepare_clip
from hearing_plugin.acoustics.geometry import Geometry
from hearing_plugin.acoustics.scene import Pose, Scene

RATE = 22050
UNITS_PER_SECOND = 343 * 32
NOISE = np.random.default_rng(0).uniform(-0.5, 0.5, RATE).astype(np.float32)
TONE = np.sin(np.arange(RATE) * 2 * np.pi * 440 / RATE).astype(np.float32)
STILL = Pose(0, 0, 0)


def scene_with(*places, walls=(), sound=NOISE, rate=RATE, **switches):
    scene = Scene(rate, **switches)
    scene.set_geometry(Geometry(np.array(walls, float).reshape(-1, 4)))
    clip = prepare_clip(sound, RATE, rate)
    for place in places:
        scene.voices.start(clip, (*place, np.nan)[:3], loops=True)
    return scene


def steady(scene):
    scene.render(STILL, 35)
    return scene.render(STILL, 35)


def at_bearing(degrees, distance=200):
    return distance * np.cos(np.radians(degrees)), distance * np.sin(np.radians(degrees))


def box(x, y, half=40):
    corners = [
        (x - half, y - half),
        (x - half, y + half),
        (x + half, y + half),
        (x + half, y - half),
    ]
    return [(*corners[i - 1], *corners[i]) for i in range(4)]


@pytest.mark.parametrize("rate", [11025, 22050, 44100])
@pytest.mark.parametrize("side", [1, -1])
def test_a_source_at_the_side_is_earlier_and_louder_in_the_near_ear(measure, rate, side):
    audio = steady(scene_with(at_bearing(90 * side), rate=rate))
    assert 0.55 <= side * measure.time_difference(audio, rate) <= 0.9
    assert 0.55 <= side * measure.time_difference(audio, rate, below=rate) <= 0.9
    assert side * measure.level_difference(audio) >= 6


@pytest.mark.parametrize("degrees", [0, 20, 45, 70, 135, 180])
def test_the_delay_between_the_ears_is_that_of_a_sphere(measure, degrees):
    radius_ms, lateral = 0.0875 / 343 * 1000, np.arcsin(np.sin(np.radians(degrees)))
    in_the_treble = radius_ms * (lateral + np.sin(lateral))
    in_the_bass = radius_ms * 3 * np.sin(lateral)
    audio = steady(scene_with(at_bearing(degrees)))
    assert in_the_treble - 0.05 <= measure.time_difference(audio) <= in_the_bass + 0.05


@pytest.mark.parametrize("degrees", [0, 30])
def test_the_back_is_duller_than_the_front(measure, degrees):
    front, back = (steady(scene_with(at_bearing(d))) for d in (degrees, 180 - degrees))
    for treble in [(2000, 5000), (9000, 10500)]:
        assert measure.brightness(front, treble) - measure.brightness(back, treble) > 1.5


def test_doubling_the_distance_costs_six_decibels(measure):
    near, far = (measure.level(steady(scene_with((x, 0)))) for x in (200, 400))
    assert near - far == pytest.approx(6, abs=0.5)


def test_sound_takes_its_time():
    click = np.eye(1, RATE, 100, dtype=np.float32)[0]
    near, far = (scene_with((x, 0), sound=click).render(STILL, 20)[:, 0] for x in (100, 3100))
    assert far.argmax() - near.argmax() == pytest.approx(3000 / UNITS_PER_SECOND * RATE, abs=1)
    assert not far[: int(3100 / UNITS_PER_SECOND * RATE)].any()


@pytest.mark.parametrize("sound", [NOISE, TONE], ids=["noise", "tone"])
def test_a_sealed_source_is_faint(measure, sound):
    in_the_open = steady(scene_with((300, 0), sound=sound))
    sealed = steady(scene_with((300, 0), walls=box(300, 0), sound=sound))
    assert 20 <= measure.level(in_the_open) - measure.level(sealed) <= 45


def test_a_source_on_the_right_is_heard_from_a_doorway_on_the_left(measure):
    wall = [(100, -2000, 100, 200), (100, 264, 100, 2000)]
    audio = steady(scene_with((300, -200), walls=wall))
    assert measure.level_difference(audio) > 3
    assert measure.time_difference(audio) > 0.3


def test_a_detour_is_quieter_and_duller_than_a_straight_line_as_long(measure):
    bent = steady(scene_with((300, -300), walls=[(300, 0, -500, -500)]))
    straight = steady(scene_with((600, 0)))
    assert measure.level(bent) < measure.level(straight) - 3
    assert measure.brightness(bent) < measure.brightness(straight) - 3


def test_a_quiet_source_is_heard_down_5000_units_of_winding_corridor(measure):
    baffles = [
        (x, -64 * side, x, 2000 * side)
        for x, side in zip(range(200, 4800, 400), [1, -1] * 6, strict=True)
    ]
    scene = scene_with((4800, 0), walls=baffles, sound=NOISE / 4)
    assert scene.sources(STILL)[0].path_length > 5000
    assert steady(scene).std() > 3


def test_many_loud_sources_are_turned_down_and_never_clipped(measure):
    audio = steady(scene_with(*[(0, 20)] * 64, sound=TONE))
    assert 25_000 < np.abs(audio.astype(int)).max() < 32_767
    assert measure.worst_click(audio) < -55


def test_a_sudden_bang_is_not_clipped_and_keeps_its_direction(measure):
    bang = NOISE * (np.arange(RATE) > RATE // 2)
    soft, loud = (steady(scene_with((0, 50), sound=bang * gain)) for gain in (0.1, 1000))
    assert np.abs(loud.astype(int)).max() < 32_767
    assert measure.level_difference(loud) == pytest.approx(measure.level_difference(soft), abs=0.3)


MOVES = {
    "turning": lambda step: Pose(0, 0, 14 * step),
    "snapping round": lambda step: Pose(0, 0, 170 * step),
    "running behind a pillar": lambda step: Pose(-100, 16 * step - 300, 0),
    "running through the source": lambda step: Pose(200, 16 * step - 320, 90),
    "nodding": lambda step: Pose(0, 0, 0, 0, 30 * np.sin(step)),
    "teleporting": lambda step: Pose(3000 * (step // 5 % 2), 0, 0),
}


@pytest.mark.parametrize("tics", [1, 4])
@pytest.mark.parametrize("move", MOVES)
def test_moving_makes_no_clicks(measure, move, tics):
    scene = scene_with((200, 0), walls=box(50, 0, half=30), sound=TONE)
    scene.render(MOVES[move](0), 35)
    audio = np.concatenate([scene.render(MOVES[move](step), tics) for step in range(40)])
    assert measure.worst_click(audio) < -45


def test_the_click_detector_hears_a_cut(measure):
    audio = steady(scene_with((200, 0), sound=TONE))
    assert measure.worst_click(np.delete(audio, range(5000, 5010), axis=0)) > -35


def test_running_at_a_source_raises_its_pitch():
    scene = scene_with((1000, 0), sound=TONE)
    scene.render(STILL, 35)
    audio = scene.render(Pose(500, 0, 0), 35)
    hertz = np.abs(np.fft.rfft(audio[:, 0])).argmax()
    assert hertz == pytest.approx(440 * (1 + 500 / UNITS_PER_SECOND), abs=1)


def test_the_samples_do_not_depend_on_how_time_is_cut_up():
    whole, pieces = (scene_with((300, 100), (-50, 20)) for _ in range(2))
    in_pieces = np.concatenate([pieces.render(STILL, tics) for tics in (1, 0, 4, 10, 25)])
    np.testing.assert_array_equal(whole.render(STILL, 40), in_pieces)


def test_sources_add_up():
    places = (300, 100), (-200, 20)
    each = sum(steady(scene_with(place)) for place in places)
    np.testing.assert_allclose(steady(scene_with(*places)), each, atol=2)


def test_no_sources_are_silence():
    audio = scene_with().render(STILL, 3)
    assert audio.shape == (1890, 2)
    assert not audio.any()


def test_height_is_heard_as_colour_and_a_source_overhead_is_centred(measure):
    level, above, below = (steady(scene_with((200, 0, z))) for z in (0, 200, -150))
    colours = [measure.brightness(audio, (7000, 9000)) for audio in (level, above, below)]
    assert np.abs(np.diff(sorted(colours))).min() > 1
    overhead = steady(scene_with((0, 10, 300)))
    assert measure.level_difference(overhead) == pytest.approx(0, abs=0.5)


def test_elevation_is_taken_from_the_line_of_sight():
    scene = scene_with((300, 0, 400))
    ahead, raised = scene.sources(Pose(0, 0, 0, 100))[0], scene.sources(Pose(0, 0, 0, 100, 45))[0]
    assert (ahead.elevation, ahead.path_length) == pytest.approx((45, 300 * np.sqrt(2)))
    assert raised.elevation == pytest.approx(0)


def test_without_the_head_both_ears_hear_the_same():
    audio = steady(scene_with(at_bearing(90), head=False))
    assert audio.std() > 500
    np.testing.assert_array_equal(audio[:, 0], audio[:, 1])


def test_without_walls_a_sealed_source_is_as_in_the_open():
    scene = Scene(RATE, walls=False, reverb=False)
    scene.set_geometry(Geometry(np.array(box(300, 0))))
    scene.voices.start(prepare_clip(NOISE, RATE, RATE), (300, 0, 0), loops=True)
    np.testing.assert_array_equal(steady(scene), steady(scene_with((300, 0), reverb=False)))
