import runpy
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import spaces, wrappers
from sb3_contrib import RecurrentPPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.atari_wrappers import WarpFrame
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize
from torch import nn
from torch.distributions import Categorical
from vizdoom import Button, GameVariable

import hearing_plugin
import playsense
from hearing_plugin import AddHearing, Emitter
from onnx_policy import ExportError, Policy

EXAMPLES = Path(__file__).parents[3] / "examples"
SMALL = {"features_extractor_kwargs": {"features_dim": 16}}


def screen(env, shape=None):
    space = env.observation_space["screen"]
    env = wrappers.TransformObservation(env, lambda parts: parts["screen"], space)
    return wrappers.ResizeObservation(env, shape) if shape else env


def best_of(model):
    memory = None

    def act(observation, is_first):
        nonlocal memory
        action, memory = model.predict(
            observation, None if is_first else memory, deterministic=True
        )
        return action

    return act


class Crop(gymnasium.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.observation_space = spaces.Box(0, 255, (40, 160, 3), np.uint8)

    def observation(self, observation):
        return observation[40:80]


class FirstButtonFirst(gymnasium.ActionWrapper):
    """Action 1 is the first button, as in Sample Factory, and not the last, as in ViZDoom."""

    def __init__(self, env):
        super().__init__(env)
        self.action_space = spaces.Discrete(3)

    def action(self, action):
        return [0, 3, 2][action]


class CleanLSTM(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.network = nn.Sequential(nn.Flatten(), nn.Linear(inputs, 16), nn.Tanh())
        self.lstm, self.actor, self.critic = nn.LSTM(16, 8), nn.Linear(8, actions), nn.Linear(8, 1)

    def get_states(self, x, memory, done):
        features = self.network(x / 255.0).reshape((-1, memory[0].shape[1], 16))
        hidden = []
        for step, ended in zip(features, done.reshape((-1, memory[0].shape[1])), strict=True):
            kept = (1.0 - ended).view(1, -1, 1)
            output, memory = self.lstm(step.unsqueeze(0), (kept * memory[0], kept * memory[1]))
            hidden.append(output)
        return torch.cat(hidden).flatten(0, 1), memory

    def get_action_and_value(self, x, memory, done, action=None):
        hidden, memory = self.get_states(x, memory, done)
        choices = Categorical(logits=self.actor(hidden))
        action = choices.sample() if action is None else action
        return action, choices.log_prob(action), choices.entropy(), self.critic(hidden), memory


def test_ppo_with_the_atari_wrappers_and_a_button_order_of_its_own(doom, check_play):
    env = DummyVecEnv([lambda: FirstButtonFirst(WarpFrame(screen(doom()), 42, 42))])
    model = PPO("CnnPolicy", VecFrameStack(env, 4), n_steps=64, policy_kwargs=SMALL, seed=0)
    policy = check_play(model, model.get_env(), model.policy.action_net, best_of(model))
    assert list(policy.inputs) == ["screen"]
    assert policy.metadata["actions"] == [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
    assert policy.metadata["training"]["algorithm"] == "PPO"

    steps = []
    hearing_plugin.play("agent.onnx", on_step=steps.append, lockstep=True, episodes=1, seed=1)
    by_hand = runpy.run_path(str(EXAMPLES / "play_with_onnxruntime.py"))["play_episode"](
        "agent.onnx", 1
    )
    assert [buttons for buttons, _ in by_hand] == [step.buttons[0] for step in steps]


def test_dqn_with_gymnasium_wrappers_and_one_of_its_own(doom, check_play):
    env = FirstButtonFirst(wrappers.RepeatAction(screen(doom(frame_skip=2)), 3))
    env = wrappers.GrayscaleObservation(wrappers.ResizeObservation(Crop(env), (40, 40)))
    env = wrappers.FrameStackObservation(env, 3)
    model = DQN("CnnPolicy", env, buffer_size=1, policy_kwargs=SMALL, seed=0)
    crop = {"preprocess": lambda screens: screens[:, 40:80]}
    policy = check_play(model, env, model.q_net.q_net[-1], best_of(model), **crop)
    assert policy.metadata["frame_skip"] == 6


def test_recurrent_ppo_under_vec_normalize_with_multi_discrete_actions(doom, check_play):
    variables = [GameVariable.POSITION_Y, GameVariable.VELOCITY_Y]
    options = {"max_buttons_pressed": 0, "use_multi_binary_action_space": False}
    env = doom(available_game_variables=variables, **options)
    env = VecNormalize(DummyVecEnv([lambda: wrappers.FilterObservation(env, ["gamevariables"])]))
    small = {"lstm_hidden_size": 8, "n_lstm_layers": 2}
    model = RecurrentPPO(
        "MultiInputLstmPolicy",
        env,
        n_steps=32,
        batch_size=32,
        n_epochs=1,
        policy_kwargs=small,
        seed=0,
    )
    model.learn(32)
    env.training = False
    policy = check_play(model, env, model.policy.action_net, best_of(model))
    assert (list(policy.inputs), list(policy.state)) == (["gamevariables"], ["hidden", "cell"])


def test_continuous_actions_that_wrappers_scale_and_clip(doom, check_play):
    env = doom(available_buttons=[Button.MOVE_LEFT_RIGHT_DELTA, Button.TURN_LEFT_RIGHT_DELTA])
    env = wrappers.TransformAction(env, lambda x: x * np.float32([8, 2]), spaces.Box(-1, 1, (2,)))
    env = wrappers.DtypeObservation(screen(wrappers.ClipAction(env), (12, 16)), np.float32)
    env = wrappers.FlattenObservation(
        wrappers.RescaleObservation(env, np.float32(-1), np.float32(1))
    )
    actor = nn.Linear(12 * 16 * 3, 2)
    check_play(actor, env, actor, lambda x, _: actor(torch.tensor(x)[None])[0].detach().numpy())


def test_multi_binary_actions_from_sound(doom, check_play):
    env = AddHearing(doom(max_buttons_pressed=0), [Emitter("beacon", at=(0, 0))], sample_rate=11025)
    env = wrappers.FlattenObservation(wrappers.FilterObservation(env, ["audio"]))
    model = PPO("MlpPolicy", env, n_steps=64, policy_kwargs={"net_arch": []}, seed=0)
    policy = check_play(model, env, model.policy.action_net, best_of(model))
    assert policy.metadata["hearing"]["emitters"][0]["sound"] == "beacon"


def test_a_cleanrl_lstm_in_a_vector_environment(doom, check_play):
    env = gymnasium.vector.SyncVectorEnv([lambda: FirstButtonFirst(screen(doom(), (12, 16)))])
    agent, memory = CleanLSTM(12 * 16 * 3, 3), None

    def act(observation, is_first):
        nonlocal memory
        memory = (torch.zeros(1, 1, 8),) * 2 if is_first else memory
        hidden, memory = agent.get_states(torch.Tensor(observation), memory, torch.zeros(1))
        return agent.actor(hidden).argmax(dim=1).numpy()

    check_play(agent, env, agent.actor, act)
    assert agent.training


def test_a_file_that_samples_follows_the_models_distribution(doom):
    env = wrappers.NormalizeObservation(wrappers.FlattenObservation(screen(doom(), (6, 8))))
    model = PPO("MlpPolicy", env, n_steps=64)
    model.policy.action_net.weight.data[:] = 0
    model.policy.action_net.bias.data[:] = torch.tensor([0.1, 0.2, 0.3, 0.4]).log()
    proof = playsense.export_agent(model, env, "agent.onnx", sample=True, fp16=True)
    assert (env.obs_rms.count < 1, env.update_running_mean) == (True, True)  # As they were.
    policy = Policy("agent.onnx", seed=0)
    batch = {"screen": np.zeros((100, 120, 160, 3), np.uint8)}
    actions = np.concatenate([policy(batch)["action"] for _ in range(20)])
    assert np.bincount(actions) / 2000 == pytest.approx([0.1, 0.2, 0.3, 0.4], abs=0.035)
    assert policy.metadata["sample"]
    assert policy.metadata["fp16"]["agreement"] == proof.fp16_agreement > 0.95


@pytest.fixture
def refusal(tmp_path):
    def refuse(env, model=None, **options):
        (tmp_path / "agent.onnx").write_bytes(b"earlier")
        width = env.observation_space.shape and int(np.prod(env.observation_space.shape))
        outputs = spaces.flatdim(env.action_space)
        model = model or nn.Sequential(nn.Flatten(), nn.Linear(width, outputs))
        with pytest.raises(ExportError) as caught:
            playsense.export_agent(model, env, "agent.onnx", **options)
        assert (tmp_path / "agent.onnx").read_bytes() == b"earlier"
        return str(caught.value)

    return refuse


def test_what_cannot_be_carried_is_refused_by_name(doom, refusal):
    env = screen(doom())
    assert "cannot carry Crop" in refusal(Crop(env))
    assert "cannot carry MaxAndSkipObservation" in refusal(wrappers.MaxAndSkipObservation(env))
    assert "cannot carry StickyAction" in refusal(wrappers.StickyAction(env, 0.25))
    assert "do what Crop does" in refusal(Crop(env), preprocess={"Crop": lambda x: x[:, :40]})
    one_pixel_off = {"preprocess": lambda x: x[:, 40:80] * (torch.arange(160 * 3) > 0).view(-1, 3)}
    assert "do what Crop does" in refusal(Crop(env), **one_pixel_off)
    assert "4 scores" in refusal(env, nn.Sequential(nn.Flatten(), nn.Linear(120 * 160 * 3, 3)))
    assert "stands for none" in refusal(env, preprocess={"Crop": abs})
    assert "no distribution" in refusal(env, sample=True)
    assert "does not run" in refusal(env, nn.Linear(3, 4, bias=False).double())


def test_a_wrapper_left_behind_is_noticed(doom, refusal):
    env = wrappers.FlattenObservation(screen(doom(), (6, 8)))
    model = PPO("MlpPolicy", VecNormalize(DummyVecEnv([lambda: env])), n_steps=4, batch_size=4)
    model.get_env().obs_rms.update(np.random.default_rng(0).random((9, 6 * 8 * 3)))
    assert "VecNormalize" in refusal(env, model)
    assert "lacks the statistics" in refusal(VecNormalize(DummyVecEnv([lambda: env])), model)
    model.learn(1).save("model.zip")
    assert "trained under VecNormalize" in refusal(env, PPO.load("model.zip"))
    assert "seen no training" in refusal(wrappers.NormalizeObservation(env))
    assert "Discrete(3)" in refusal(env, PPO("MlpPolicy", FirstButtonFirst(env), n_steps=64))


def test_actions_that_are_not_linear_need_their_equivalent(doom, refusal):
    env = screen(doom(max_buttons_pressed=0), (6, 8))
    env = wrappers.TransformAction(env, lambda x: np.int8(x > 0), spaces.Box(-1, 1, (3,)))
    assert "cannot carry TransformAction" in refusal(env)
    assert "postprocess= does not match" in refusal(env, postprocess=lambda x: x < 0)
    model = nn.Sequential(nn.Flatten(), nn.Linear(6 * 8 * 3, 3))
    assert (
        playsense.export_agent(model, env, "agent.onnx", postprocess=lambda x: x > 0).agreed > 100
    )
