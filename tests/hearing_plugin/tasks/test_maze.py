import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from hearing_plugin import HearingError
from hearing_plugin.tasks.maze_layout import generate_maze

LEFT, RIGHT, FORWARD, BACK = range(4)


def make(**options):
    return gymnasium.make("playsense/Maze-v0", **options)


def play(env, seed, steps=30):
    actions = np.random.default_rng(0).integers(4, size=steps)
    return [env.reset(seed=seed), *map(env.step, actions)]


@given(st.integers(0, 2**32), st.integers(1, 7), st.integers(2, 7))
def test_doorways_join_every_room(seed, columns, rows):
    maze = generate_maze(seed, columns, rows)
    corners = [set(room.outline) for room in maze.rooms]
    touching = [[len(one & other) >= 2 for one in corners] for other in corners]
    assert connected_components(np.array(touching))[0] == 1
    assert len(maze.rooms) == 2 * columns * rows - 1


def test_it_passes_gymnasiums_check():
    with make() as env:
        check_env(env.unwrapped)


def test_the_agent_gets_pixels_and_a_waveform_and_nothing_else():
    with make() as env:
        observation, info = env.reset(seed=0)
    shapes = {name: (array.shape, array.dtype) for name, array in observation.items()}
    assert shapes == {"screen": ((120, 160, 3), np.uint8), "audio": ((6300, 2), np.int16)}
    assert set(info) == {"maze_seed", "tics", "is_success"}


def test_the_same_seed_and_actions_give_the_same_bytes_whatever_came_before():
    with make() as fresh, make() as used:
        other = play(used, seed=1)
        assert data_equivalence(play(fresh, seed=2), play(used, seed=2), exact=True)
        assert not data_equivalence(other, play(used, seed=2))


def test_training_and_test_mazes_never_meet():
    for parity, split in enumerate(["train", "test"]):
        with make(split=split) as env:
            assert {env.reset(seed=seed)[1]["maze_seed"] % 2 for seed in range(20)} == {parity}


@pytest.mark.parametrize("size", [(2, 1), 4, (7, 3)])
def test_following_the_true_bearing_reaches_a_red_pillar(size):
    with make(size=size, frame_skip=2, time_limit=4000) as env:
        for seed in range(3):
            observation, _ = env.reset(seed=seed)
            terminated = truncated = False
            most_red = 0
            while not (terminated or truncated):
                red, green, blue = observation["screen"].astype(int).T
                most_red = max(most_red, (red > 2 * (green + blue) + 60).mean())
                action = steer(env.unwrapped.hearing)
                observation, reward, terminated, truncated, info = env.step(action)
            assert (terminated, truncated, info["is_success"]) == (True, False, True)
            assert reward == pytest.approx(1 - 2 * 0.002)
            assert most_red > 0.05


def steer(hearing):
    """Head for the next point of the sound's path, giving each corner a wide berth."""
    path = hearing.sources()[0].path[::-1]
    target = path[1]
    if len(path) > 2:
        before, after = (leg / np.linalg.norm(leg) for leg in np.diff(path[:3], axis=0))
        turn = np.sign(before[0] * after[1] - before[1] * after[0])
        target = target + 30 * turn * np.array([before[1], -before[0]])
    east, north = target - path[0]
    bearing = (np.degrees(np.arctan2(north, east)) - hearing.pose.facing + 180) % 360 - 180
    return FORWARD if abs(bearing) < 12 else LEFT if bearing > 0 else RIGHT


def test_an_episode_is_truncated_at_the_time_limit():
    with make(time_limit=25) as env:
        env.reset(seed=0)
        steps = [env.step(action) for action in (LEFT, BACK, FORWARD)]
    assert [(step[3], step[4]["tics"]) for step in steps] == [(False, 10), (False, 20), (True, 25)]
    assert [step[1] for step in steps] == pytest.approx([-0.02, -0.04, -0.01])
    assert steps[-1][0] in env.observation_space


def test_muting_silences_the_audio_and_changes_nothing_else():
    with make() as heard, make(mute=True) as muted:
        for (loud, *_), (quiet, *_) in zip(play(heard, 0)[1:], play(muted, 0)[1:], strict=True):
            assert loud["audio"].any()
            assert not quiet["audio"].any()
            np.testing.assert_array_equal(loud["screen"], quiet["screen"])


def test_a_maze_beyond_what_the_engine_can_report_is_heard():
    with make(size=33) as env:
        assert play(env, seed=0)[-1][0]["audio"].std() > 3
        assert len(env.unwrapped.hearing.sources()[0].path) > 4


def test_closing_leaves_no_engine_and_no_file(tmp_path, monkeypatch, engines, private_temp):
    monkeypatch.chdir(tmp_path)
    with make() as env:
        env.reset()
        assert len(engines()) == 1
    assert not engines()
    assert list(tmp_path.rglob("*")) == [private_temp]


@pytest.mark.parametrize(
    "options",
    [
        {"size": 1},
        {"size": (0, 4)},
        {"size": 65},
        {"size": 2.5},
        {"split": "dev"},
        {"frame_skip": 0},
    ],
)
def test_impossible_settings_are_refused(options):
    with pytest.raises(HearingError):
        make(**options)


@pytest.mark.parametrize(
    ("task", "options"), [("Maze", {"size": 2}), ("FiveRooms", {"goal": "fixed", "cue": "raw"})]
)
def test_a_pickled_task_plays_alike_on_an_engine_of_its_own(task, options):
    with gymnasium.make(f"playsense/{task}-v0", frame_skip=3, **options) as env:
        first = play(env, seed=1, steps=3)
        with pickle.loads(pickle.dumps(env)) as other:
            assert data_equivalence(play(other, seed=1, steps=3), first, exact=True)
        env.step(LEFT)


def test_numpys_integers_of_any_width_are_taken_and_a_fraction_is_no_action():
    with make(frame_skip=np.uint8(4), disable_env_checker=True) as env:
        assert env.reset(options={"maze_seed": np.int32(5)})[1]["maze_seed"] == 5
        assert env.step(np.array(FORWARD, np.uint8))[0]["audio"].shape == (630 * 4, 2)
        with pytest.raises(HearingError, match=r"a whole number from 0 to 3, not 1\.5"):
            env.step(1.5)
