import copy
import pickle
import tempfile
from functools import partial

import gymnasium
import numpy as np
import pytest
import vizdoom.gymnasium_wrapper  # noqa: F401
from gymnasium.utils.env_checker import check_env, data_equivalence

from hearing_plugin import AddHearing, Emitter, HearingError

pytestmark = pytest.mark.usefixtures("new_game")  # For its working folder.


def basic(frame_skip=4):
    env = gymnasium.make("VizdoomBasic-v1", frame_skip=frame_skip)
    return AddHearing(env, [Emitter("beacon", at=(-384, 200))])


def episode(env, seed):
    observations, done = [env.reset(seed=seed)[0]], False
    while not done:
        observation, _, terminated, truncated, _ = env.step(0)
        observations.append(observation)
        done = terminated or truncated
    return observations


@pytest.mark.parametrize("frame_skip", [1, 7])
def test_audio_keeps_its_shape_from_the_first_step_to_the_last(frame_skip, measure):
    with basic(frame_skip) as env:
        observations = episode(env, seed=0)
    assert env.observation_space["audio"].shape == (630 * frame_skip, 2)
    assert all(observation in env.observation_space for observation in observations)
    assert all(measure.level_difference(each["audio"]) > 2 for each in observations)


def test_the_same_seed_gives_the_same_observations():
    with basic() as env:
        first = env.reset(seed=1)[0]
        assert data_equivalence(env.reset(seed=1)[0], first, exact=True)
        assert data_equivalence(episode(env, 2), episode(env, 2), exact=True)


def test_it_can_be_made_again_from_its_spec():
    with basic() as env, gymnasium.make(env.spec) as again:
        assert data_equivalence(env.reset(seed=0)[0], again.reset(seed=0)[0], exact=True)


@pytest.mark.filterwarnings("error::UserWarning")
def test_it_switches_the_engines_own_audio_off():
    with AddHearing(
        gymnasium.make("VizdoomBasicAudio-v1"), [Emitter("noise", at=(-384, 99))]
    ) as env:
        assert env.reset(seed=0)[0]["audio"].any()
        assert not env.unwrapped.game.is_audio_buffer_enabled()


def test_another_kind_of_environment_is_refused():
    with pytest.raises(HearingError, match="ViZDoom environment"):
        AddHearing(gymnasium.make("CartPole-v1"))


def with_game_sounds(name="VizdoomDefendCenter-v1", **settings):
    env = gymnasium.make(name, frame_skip=4, screen_resolution="RES_160X120")
    return AddHearing(env, **(settings or {"game_sounds": True}))


@pytest.mark.usefixtures("with_openal")
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("source", ["game_sounds", "engine_audio"])
def test_the_game_is_heard_to_its_last_step_and_the_same_seed_sounds_the_same(source):
    with with_game_sounds(**{source: True, "sample_rate": 11025}) as env:
        first, again = episode(env, seed=3), episode(env, seed=3)
    assert env.observation_space["audio"].shape == (315 * 4, 2)
    assert all(observation in env.observation_space for observation in first)
    assert np.std([observation["audio"] for observation in first]) > 500
    np.testing.assert_array_equal(*([step["audio"] for step in each] for each in (first, again)))


@pytest.mark.usefixtures("with_openal")
def test_it_passes_gymnasiums_checks():
    with with_game_sounds() as env, pytest.warns(UserWarning, match="different from the unwrapped"):
        check_env(env, skip_render_check=True)


@pytest.mark.usefixtures("with_openal")
def test_vector_environments_hear_alike_across_episodes_and_leave_no_files(tmp_path, monkeypatch):
    def play(kind):
        envs = kind([partial(with_game_sounds, "VizdoomBasic-v1")] * 2)
        envs.reset(seed=0)
        envs.action_space.seed(0)
        steps = [envs.step(envs.action_space.sample()) for _ in range(90)]
        envs.close()
        assert np.any([terminated | truncated for _, _, terminated, truncated, _ in steps])
        return np.array([observation["audio"] for observation, *_ in steps])

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    in_process = play(gymnasium.vector.SyncVectorEnv)
    assert (in_process.shape, in_process.any()) == ((90, 2, 2520, 2), True)
    np.testing.assert_array_equal(play(gymnasium.vector.AsyncVectorEnv), in_process)
    assert not list(tmp_path.glob("playsense-*"))


@pytest.mark.usefixtures("with_openal")
def test_the_shot_that_ends_an_episode_at_the_exit_is_heard():
    with with_game_sounds("VizdoomBasic-v1") as env:
        env.reset(seed=1)
        observation, reward, terminated, *_ = env.step(1)
        while not terminated:
            observation, reward, terminated, *_ = env.step(1)
    assert reward > 50
    assert observation["audio"].std() > 500


@pytest.mark.usefixtures("with_openal")
def test_a_copy_and_a_closed_environment_both_work_as_the_plain_ones_do():
    def shots(env):
        with env:
            env.reset(seed=0)
            return np.array([env.step(1)[0]["audio"] for _ in range(10)])

    first = shots(env := with_game_sounds())
    assert first.any()
    for other in (env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))):
        np.testing.assert_array_equal(shots(other), first)


def test_moving_an_emitter_leaves_an_environment_that_was_made_from_the_spec_alone():
    with basic() as env, gymnasium.make(env.spec) as again:
        env.hearing.emitters[0].at = 0, 0
        assert again.get_wrapper_attr("hearing").emitters[0].at == (-384, 200)
