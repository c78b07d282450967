import pytest
import torch

from playsense.dqn.replay import Replay


def features(number):
    return {"x": torch.tensor([[number]])}


def transitions(replay):
    """Every distinct transition, as (from, action, reward, discount, to)."""
    torch.manual_seed(0)
    batch = replay.sample(500, n_step=2, discount=0.5, device=torch.device("cpu"))
    columns = batch.features["x"][:, 0], *batch[1:4], batch.later_features["x"][:, 0]
    return set(zip(*(column.tolist() for column in columns), strict=True))


@pytest.mark.parametrize("terminated", [True, False])
def test_returns_stop_at_an_episodes_end_and_bootstrap_only_after_a_time_out(terminated):
    replay = Replay(100, features(0))
    for number, reward in enumerate([1, 2, 4]):
        replay.add(features(number), number, reward)
    replay.end_episode(features(3), terminated)
    for number in (10, 11, 12):
        replay.add(features(number), 0, 100)
    carried_on = not terminated
    assert transitions(replay) == {
        (0, 0, 1 + 2 / 2, 0.25, 2),
        (1, 1, 2 + 4 / 2, 0.25 * carried_on, 3),
        (2, 2, 4, 0.5 * carried_on, 3),
        (10, 0, 150, 0.25, 12),
    }


def test_a_full_memory_never_joins_its_newest_step_to_its_oldest():
    replay = Replay(5, features(0))
    for number in range(13):
        replay.add(features(number), 0, 0)
    assert {(row[0], row[-1]) for row in transitions(replay)} == {(8, 10), (9, 11), (10, 12)}
