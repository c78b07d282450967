import gymnasium
import pytest
import vizdoom.gymnasium_wrapper  # noqa: F401
from gymnasium.utils.env_checker import data_equivalence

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
