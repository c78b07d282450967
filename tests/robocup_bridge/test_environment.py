import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import robocup_bridge
from robocup_bridge.environment import SoccerEnv

DASH, KICK = np.float32([[1, 0, 0, 1, 0, 0, 0, 0], [0, 0, 1, 0, 0, 0, 1, 0]])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"players": 11, "number": 7, "body": True}])
def test_it_passes_gymnasiums_checks(options):
    check_env(gymnasium.make("playsense/Soccer-v0", **options).unwrapped)


def test_a_seed_fixes_an_episode():
    def last_view(seed):
        env = gymnasium.make("playsense/Soccer-v0", opponents="expert:striker")
        env.reset(seed=seed)
        return [env.step(DASH)[0]["full"] for _ in range(20)][-1]

    assert (last_view(1) == last_view(1)).all()
    assert (last_view(1) != last_view(2)).any()


def test_a_player_that_reads_its_views_scores_and_is_rewarded():
    env = gymnasium.make(
        "playsense/Soccer-v0", teammates=None, opponents=None, progress_reward=0.01
    )
    (observation, _), total, ended = env.reset(seed=0), 0.0, False
    while not ended:
        rows, columns = np.nonzero((observation["zoomed"] == 255).all(axis=-1))
        ball = complex(128 - rows.mean(), columns.mean() - 128) / 25.6 if len(rows) else 9
        action = (KICK if abs(ball) < 0.9 else DASH).copy()
        action[4] = np.angle(ball) / np.pi
        observation, reward, scored, timed_out, info = env.step(action)
        total, ended = total + reward, scored or timed_out
    assert (scored, info["play_mode"]) == (True, "goal_l")
    assert total == pytest.approx(1 + 0.01 * 53, abs=0.02)


def test_standing_still_against_strikers_concedes_a_goal():
    env = gymnasium.make("playsense/Soccer-v0", teammates=None, opponents="expert:striker")
    env.reset(seed=0)
    steps = (env.step(np.float32([0, 1, 0, 0, 0, 0, 0, 0])) for _ in range(1000))
    assert next(reward for _, reward, scored, *_ in steps if scored) == -1


def test_a_bare_name_is_answered_with_both_things_that_it_may_mean():
    with pytest.raises(robocup_bridge.MatchError, match=r"expert:krislet.*shipped"):
        gymnasium.make("playsense/Soccer-v0", opponents="krislet")


@pytest.mark.parametrize("action", [np.zeros(3), np.full(8, np.nan)])
def test_a_malformed_action_is_refused(action):
    env = gymnasium.make("playsense/Soccer-v0").unwrapped
    env.reset()
    with pytest.raises(robocup_bridge.MatchError, match="8 numbers"):
        env.step(action)


def test_an_unknown_render_mode_is_refused():
    with pytest.raises(robocup_bridge.MatchError, match="rgb_array"):
        SoccerEnv(render_mode="ansi")


def test_importing_the_package_loads_neither_numba_nor_onnx_runtime(run_python):
    ran = run_python("import sys, robocup_bridge; print({'numba', 'onnxruntime'} & {*sys.modules})")
    assert ran.stdout == "set()\n"
    assert all(getattr(robocup_bridge, name) for name in robocup_bridge.__all__)
