import numpy as np
import pytest
from scipy import stats

from hearing_plugin.tasks.episodes import Episode
from playsense import shipped
from playsense.doom.scores import evaluate, score
from playsense.doom.settings import TaskSettings


@pytest.mark.parametrize("successes", [0, 13, 40])
def test_the_intervals_are_wilsons_and_students(successes):
    tics = np.random.default_rng(0).integers(100, 2100, 40).tolist()
    found = score([Episode(index < successes, tics[index]) for index in range(40)], 2100)
    wilson = stats.binomtest(successes, 40).proportion_ci(method="wilson")
    assert found.success_interval == pytest.approx(tuple(wilson))
    assert found.tics_interval == pytest.approx(
        tuple(stats.ttest_1samp(tics, 0).confidence_interval())
    )


def test_one_episode_tells_nothing_of_the_mean():
    assert score([Episode(True, 300)], 2100).tics_interval == (0, 2100)


def test_the_shipped_agent_finds_the_goal_by_ear():
    hearing = evaluate(shipped("maze"), TaskSettings(), episodes=40, seed=11)
    muted = evaluate(shipped("maze"), TaskSettings(mute=True), episodes=20, seed=11)
    assert hearing.success_rate >= 0.95
    assert hearing.mean_tics < muted.mean_tics / 4
