import math
import subprocess
import sys
import time
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from vizdoom import GameVariable

from hearing_plugin import HearingError
from hearing_plugin.tasks import speech

LEFT, RIGHT, FORWARD, BACK = range(4)


def make(**options):
    return gymnasium.make("playsense/FiveRooms-v0", **options)


def pose(env):
    variables = GameVariable.POSITION_X, GameVariable.POSITION_Y, GameVariable.ANGLE
    return list(map(env.unwrapped.game.get_game_variable, variables))


def goals(goal):
    with make(goal=goal) as env:
        return np.array([env.unwrapped._draw(seed).goal for seed in range(1000)])


@pytest.mark.parametrize(
    ("cue", "heard"),
    [
        ("binaural", {"audio": (6300, 2)}),
        ("pitch", {"pitch": (114,)}),
        ("raw", {"raw": (100,)}),
        ("none", {}),
    ],
)
def test_each_cue_passes_gymnasiums_check_and_is_all_that_is_heard(cue, heard):
    with make(cue=cue, cue_chance=0.7) as env:
        check_env(env.unwrapped)
        observation, _ = env.reset(seed=0)
    shapes = {name: array.shape for name, array in observation.items()}
    assert shapes == {"screen": (120, 160, 3), **heard}


def test_the_goal_is_where_the_set_up_says_and_clear_of_every_wall():
    assert len(np.unique(goals("fixed"), axis=0)) == 1
    assert np.abs(goals("big-room")).max() == pytest.approx(384 - 48, abs=2)
    anywhere = goals("any-room")
    rooms = np.round(anywhere / 768)
    assert sorted(Counter(map(tuple, rooms)).values()) == pytest.approx([200] * 5, abs=40)
    from_middle = np.abs(anywhere - 768 * rooms).max(axis=1)
    assert (from_middle <= np.where(rooms.any(axis=1), 256, 384) - 48).all()
    assert np.abs(anywhere).max(axis=1).min() > 40  # It is not touched at the start.


def test_walking_to_the_goal_raises_the_voice_and_earns_the_papers_reward():
    with make(cue="pitch", frame_skip=2) as env:
        for seed in range(6):
            first, _ = env.reset(seed=seed)
            goal = np.array(env.unwrapped.maze.goal)
            way = [np.round(goal / 768) * 560, goal]  # Through the hall, if there is one.
            total, terminated, truncated = 0, False, False
            while not (terminated or truncated):
                *place, facing = pose(env)
                way = way[1:] if len(way) > 1 and math.dist(place, way[0]) < 40 else way
                east, north = way[0] - place
                turn = (math.degrees(math.atan2(north, east)) - facing + 180) % 360 - 180
                action = FORWARD if abs(turn) < 8 else LEFT if turn > 0 else RIGHT
                last, reward, terminated, truncated, info = env.step(action)
                total += reward
            assert (terminated, total) == (True, 1 - info["tics"])
            assert last["pitch"][0] > first["pitch"][0]
            np.testing.assert_array_equal(first["pitch"], speech.hear("pitch", math.hypot(*goal)))


def test_a_cue_with_gaps_is_heard_that_often_on_the_same_maps():
    with make(cue="raw", cue_chance=0.2, frame_skip=1) as gappy, make(cue="none") as deaf:
        gappy.reset(seed=1), deaf.reset(seed=1)
        heard = [gappy.step(LEFT)[0]["raw"].any() for _ in range(500)]
        assert gappy.reset()[1] == deaf.reset()[1]
    assert np.mean(heard) == pytest.approx(0.2, abs=0.05)


def test_without_walls_the_sound_comes_straight():
    for walls, most_points in (True, 4), (False, 2):
        with make(walls=walls) as env:
            points = []
            for seed in range(30):
                env.reset(seed=seed)
                points.append(len(env.unwrapped.hearing.sources()[0].path))
        assert 2 + walls <= max(points) <= most_points


def test_a_program_that_is_killed_outright_leaves_no_engine_and_no_file(
    tmp_path, private_temp, engines
):
    code = (
        "import gymnasium, hearing_plugin;"
        "env = gymnasium.make('playsense/FiveRooms-v0', cue='none');"
        "env.reset(); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, **pipes) as program:
        program.stdout.readline()
        assert engines()
        program.kill()
    deadline = time.monotonic() + 60
    while (engines() or any(private_temp.iterdir())) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not engines()
    assert not any(private_temp.iterdir())


@pytest.mark.parametrize("options", [{"goal": "any"}, {"cue": None}, {"cue_chance": 20}])
def test_impossible_settings_are_refused(options):
    with pytest.raises(HearingError):
        make(**options)
