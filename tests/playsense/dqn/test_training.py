from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import torch

from hearing_plugin.wrapper import audio_space
from playsense.dqn.curves import read_returns
from playsense.dqn.settings import CHECKPOINT, DQNSettings
from playsense.dqn.training import train
from playsense.errors import UsageError

SETTINGS = DQNSettings(
    steps=3000,
    device="cpu",
    learning_rate=2e-3,
    warm_up=100,
    target_every=100,
    exploration_steps=1500,
    replay_size=2000,
    checkpoint_every=200,
)


class Corridor(gymnasium.Env):
    """Walk five places toward the louder ear. The other end is a pit."""

    observation_space = gymnasium.spaces.Dict(audio=audio_space(256))
    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, steps_before_ctrl_c=np.inf):
        self.steps_before_ctrl_c = steps_before_ctrl_c

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.goal, self.place, self.steps = self.np_random.integers(2), 0, 0
        return self.observe(), {}

    def step(self, action):
        self.steps_before_ctrl_c -= 1
        if self.steps_before_ctrl_c < 0:
            raise KeyboardInterrupt
        self.steps += 1
        self.place += 1 if action == self.goal else -1
        return self.observe(), float(self.place == 5), abs(self.place) == 5, self.steps == 20, {}

    def observe(self):
        audio = self.np_random.normal(0, 1000 * 1.3**self.place, (256, 2))
        audio[:, self.goal] *= 2
        return {"audio": audio.astype(np.int16)}


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_it_learns_to_walk_toward_a_sound(tmp_path, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no CUDA device")
    env = Corridor()
    network = train(env, replace(SETTINGS, device=device), tmp_path).cpu()
    right, values = [], []
    for seed in range(50):
        outputs = network(audio=torch.from_numpy(env.reset(seed=seed)[0]["audio"][None]))
        right.append(outputs["action"].item() == env.goal)
        values.append(outputs["q_values"].max().item())
    assert np.mean(right) >= 0.96
    assert np.mean(values) == pytest.approx(SETTINGS.discount**4, abs=0.12)


def test_the_plain_dqn_of_the_paper_learns_it_too(tmp_path):
    plain = {"dueling": False, "double": False, "n_step": 1, "action_gap": 0, "loss": "squared"}
    settings = replace(SETTINGS, optimizer="rmsprop", update_every=3, reward_scale=2, **plain)
    env = Corridor()
    network = train(env, settings, tmp_path)
    starts = [(env.reset(seed=seed)[0]["audio"], env.goal) for seed in range(50)]
    audio, goals = map(np.array, zip(*starts, strict=True))
    outputs = network(audio=torch.from_numpy(audio))
    assert (outputs["action"].numpy() == goals).mean() >= 0.85
    assert outputs["q_values"].amax(1).mean().item() == pytest.approx(2 * 0.95**4, abs=0.3)


def test_an_interrupted_run_resumes_to_the_same_weights_and_curves(tmp_path):
    settings = replace(SETTINGS, steps=600, replay_size=300)
    unbroken = train(Corridor(), settings, tmp_path / "unbroken")
    with pytest.raises(KeyboardInterrupt):
        train(Corridor(steps_before_ctrl_c=500), settings, tmp_path / "broken")
    resumed = train(Corridor(steps_before_ctrl_c=200), settings, tmp_path / "broken")
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), rtol=0, atol=0)
    assert read_returns(tmp_path / "broken") == read_returns(tmp_path / "unbroken")


def test_a_damaged_checkpoint_is_refused_and_kept(tmp_path):
    (tmp_path / CHECKPOINT).write_bytes(b"damaged")
    with pytest.raises(UsageError, match="damaged"):
        train(Corridor(), SETTINGS, tmp_path)
    assert (tmp_path / CHECKPOINT).read_bytes() == b"damaged"


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_full_disk_stops_the_training_at_once_and_its_curves_still_open(tmp_path, full_disk):
    with full_disk(1000), pytest.raises(OSError, match="tfevents"):
        train(Corridor(), SETTINGS, tmp_path)
    assert read_returns(tmp_path)
