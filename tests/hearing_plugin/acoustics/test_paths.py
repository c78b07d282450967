import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import dijkstra

from hearing_plugin import HearingError
from hearing_plugin.acoustics import sightlines
from hearing_plugin.acoustics.geometry import Geometry
from hearing_plugin.acoustics.scene import Pose, Scene
from hearing_plugin.acoustics.view import AT_THE_EYE, glimpse
from hearing_plugin.acoustics.walls import SOLID, opacity_between
from hearing_plugin.tasks.maze_layout import generate_maze
from hearing_plugin.tasks.udmf import walls_of

seeds = st.integers(0, 2**32)


def scene_with(lines, *sources):
    scene = Scene(22050)
    is_ready = isinstance(lines, Geometry)
    scene.set_geometry(lines if is_ready else Geometry(np.array(lines, float).reshape(-1, 4)))
    for source in sources:
        scene.voices.start(np.zeros(3, np.float32), (*source, np.nan))
    return scene


def arrival(scene, listener=(0, 0), facing=0):
    return scene.sources(Pose(*listener, facing))[0]


def crosses(lines, start, end):
    """Which lines the segment crosses, by the textbook test."""

    def side(a, b, point):
        u, v = b - a, point - a
        return u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]

    a, b = lines[:, :2], lines[:, 2:]
    return (side(a, b, start) * side(a, b, end) < 0) & (
        side(start, end, a) * side(start, end, b) <= 1e-6
    )


def shortest_by_brute_force(lines, start, end):
    """The shortest way through points set close round every end of every line."""
    ring = 0.05 * np.array([(1, 0.9), (-0.9, 1), (-1, -0.9), (0.9, -1)])
    ends = np.unique(lines.reshape(-1, 2), axis=0)
    points = np.vstack([start, end, (ends[:, None] + ring).reshape(-1, 2)])
    blocked = crosses(lines, points[:, None, None], points[None, :, None]).any(axis=2)
    lengths = np.linalg.norm(points[:, None] - points[None], axis=2)
    return dijkstra(np.where(blocked, 0, lengths), indices=0)[1]


@given(seeds)
def test_the_grid_finds_each_crossing_once_even_from_outside(seed):
    rng = np.random.default_rng(seed)
    lines, opacity = rng.uniform(-1000, 1000, (60, 4)), rng.uniform(0, 1, 60)
    start, end = rng.uniform(-2000, 2000, (2, 2))
    found = opacity_between(Geometry(lines, opacity).walls, tuple(start), tuple(end))
    assert found == pytest.approx(opacity[crosses(lines, start, end)].sum())


def test_a_ray_through_the_joint_of_two_walls_does_not_leak():
    walls = Geometry(np.array([(64.0, -64, 64, 0), (64, 0, 64, 64)])).walls
    assert opacity_between(walls, (0.0, 0.0), (128.0, 0.0)) == SOLID


@settings(max_examples=25)
@given(seeds, st.booleans())
def test_paths_in_mazes_are_the_shortest(seed, one_sided):
    maze = generate_maze(seed, 3, 2)
    lines = np.array(walls_of(maze.rooms), float)
    heard = arrival(scene_with(Geometry(lines, one_sided=one_sided), maze.goal), maze.start)
    expected = shortest_by_brute_force(lines, maze.goal, maze.start)
    assert heard.path_length == pytest.approx(expected, rel=0.005)
    assert not any(map(lambda a, b: crosses(lines, a, b).any(), heard.path, heard.path[1:]))


@settings(max_examples=40)
@given(seeds)
def test_paths_among_scattered_walls_are_the_shortest(seed):
    rng = np.random.default_rng(seed)
    starts = rng.uniform(-500, 500, (14, 2))
    lines = np.hstack([starts, starts + rng.uniform(-350, 350, (14, 2))])
    source, listener = rng.uniform(-600, 600, (2, 2))
    expected = shortest_by_brute_force(lines, source, listener)
    if np.isinf(expected):
        expected = np.linalg.norm(source - listener)
    heard = arrival(scene_with(lines, source), listener)
    assert heard.path_length == pytest.approx(expected, rel=0.005)


@settings(max_examples=10)
@given(seeds)
def test_paths_stay_the_shortest_as_several_sources_and_the_listener_move(seed):
    rng = np.random.default_rng(seed)
    starts = rng.uniform(-500, 500, (8, 2))
    lines = np.hstack([starts, starts + rng.uniform(-300, 300, (8, 2))])
    places = rng.uniform(-600, 600, (3, 2))
    scene = scene_with(lines, *places)
    for mover in range(3):
        places[mover], listener = rng.uniform(-600, 600, (2, 2))
        scene.voices.move(mover, (*places[mover], np.nan))
        for place, heard in zip(places, scene.sources(Pose(*listener, 0)), strict=True):
            expected = shortest_by_brute_force(lines, place, listener)
            assert np.isinf(expected) or heard.path_length == pytest.approx(expected, rel=0.005)


def test_bearing_is_measured_from_the_nose_and_positive_to_the_left():
    scene = scene_with([], (0, 100))
    bearings = [arrival(scene, facing=facing).bearing for facing in (0, 90, 135)]
    assert bearings == pytest.approx([90, 0, -45])


@pytest.mark.parametrize("source", [(400, -300), (400, 700)])
def test_a_source_behind_a_wall_is_heard_from_the_doorway(source):
    scene = scene_with([(300, -2000, 300, 168), (300, 232, 300, 2000)], source)
    assert arrival(scene).bearing == pytest.approx(np.degrees(np.arctan2(200, 300)), abs=2)


def test_the_bearing_never_jumps_on_a_walk_out_of_a_thick_walls_shadow():
    jamb = [(300, -2000, 300, 0), (300, 0, 332, 0), (332, 0, 332, -2000)]
    scene = scene_with(jamb, (500, -300))
    bearings = [arrival(scene, (x, 100 + x / 4)).bearing for x in range(-600, 600)]
    assert np.abs(np.diff(bearings)).max() < 1


def test_a_source_that_hangs_on_a_wall_is_heard_round_a_corner():
    scene = scene_with([(300, -500, 300, 500), (150, -100, 150, 50)], (300, 0))
    assert arrival(scene).path_length == pytest.approx(2 * np.hypot(150, 50), abs=0.1)


def test_a_shut_door_turns_sound_to_a_way_round_until_it_opens():
    # The door is between two bends, so that the sightline through it joins two corners.
    screens = [(50, -900, 50, 20), (250, -900, 250, 20)]
    wall, door = [(150, -900, 150, 0), (150, 64, 150, 300)], (150, 0, 150, 64)
    geometry = Geometry(np.array([*screens, *wall, door], float), np.array([SOLID] * 4 + [1]))
    scene = scene_with(geometry, (300, 0))
    shut = arrival(scene)
    geometry.update(np.array([SOLID] * 4 + [0]), geometry.walls.height)
    scene.set_geometry(geometry)
    assert shut.path[:, 1].max() == pytest.approx(300, abs=0.1)
    assert arrival(scene).path[:, 1].max() == pytest.approx(20, abs=0.1)


def test_a_source_that_is_rounded_to_just_behind_a_wall_is_not_muffled_by_it():
    wall = [(100, -200, 400, 250)]
    gains = [arrival(scene_with(wall, (200 + error, -50))).gain for error in (-0.01, 0, 0.01)]
    assert gains == pytest.approx([64 / np.hypot(200, 50)] * 3, rel=0.001)


@settings(max_examples=30)
@given(seeds)
def test_a_glimpse_has_each_point_in_sight_once(seed):
    rng = np.random.default_rng(seed)
    starts = rng.integers(-8, 8, (40, 2)) * 64.0  # On the cells' borders, and in line.
    lines = np.hstack([starts, starts + rng.integers(-2, 3, (40, 2)) * 64])
    geometry = Geometry(lines, rng.choice([SOLID, SOLID, 1], 40))
    walls, lookout = geometry.walls, geometry.sightlines.lookout
    for eye in map(tuple, [*rng.uniform(-900, 900, (5, 2)), *lookout.points[:5]]):
        found = lookout.glimpsed[: glimpse(walls, lookout, eye, AT_THE_EYE)].tolist()
        assert len(found) == len(set(found))
        for index, there in enumerate(map(tuple, lookout.points)):
            assert index in found or there == eye or opacity_between(walls, eye, there) == SOLID


def test_a_glimpse_in_a_large_maze_passes_over_nearly_all_of_it():
    maze = generate_maze(0, 20, 20)
    geometry = Geometry(np.array(walls_of(maze.rooms), float), one_sided=True)
    lookout = geometry.sightlines.lookout
    assert glimpse(geometry.walls, lookout, maze.start, AT_THE_EYE) < len(lookout.points) / 30


def test_a_sealed_source_starts_no_search():
    maze = generate_maze(0, 8, 8)
    scene = scene_with(walls_of(maze.rooms), (-500, 600))
    assert len(arrival(scene, (128, 128)).path) == 2
    assert np.isfinite(scene._search.cost).sum() < 10


def test_a_source_may_see_any_number_of_corners():
    angles = np.linspace(0, np.pi, 60)
    ends = np.column_stack([np.cos(angles), np.sin(angles)])
    spokes = np.hstack([ends * 900, ends * 950])
    scene = scene_with([*spokes, (-50, -100, 50, -100)], (0, 0))
    assert arrival(scene, (0, -200)).path_length == pytest.approx(2 * np.hypot(50, 100), abs=0.1)


def test_walls_that_are_too_intricate_are_refused_and_the_last_ones_stay(monkeypatch):
    scene = scene_with([(-50, -100, 50, -100)], (0, 0))
    monkeypatch.setattr(sightlines, "MAX_SIGHTLINES", 1000)
    posts = np.random.default_rng(0).uniform(-999, 999, (99, 2))
    with pytest.raises(HearingError, match="too intricate"):
        scene.set_geometry(Geometry(np.hstack([posts, posts + 1])))
    assert len(arrival(scene, (0, -200)).path) == 3


def test_long_slanting_walls_take_memory_in_proportion():
    lines = np.arange(20_000.0)[:, None] / 10 + (-30_000, -30_000, 30_000, 28_000)
    assert len(Geometry(lines).walls.cell_lines) < 100 * len(lines)


def test_there_is_a_limit_to_the_sounds_at_once():
    with pytest.raises(HearingError, match="Over 4096 sounds"):
        scene_with([], *[(0, 0)] * 4097)
