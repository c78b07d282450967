import itertools

import gymnasium
import numpy as np
import pytest
import torch
import vizdoom
import vizdoom.gymnasium_wrapper

import hearing_plugin
import playsense
from onnx_policy import Policy

SEED = 5


@pytest.fixture
def doom(tmp_path, monkeypatch):
    """A function that makes the basic scenario, with a small screen."""
    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)
    made = []

    def make(**options):
        small = {"frame_skip": 4, "screen_resolution": vizdoom.ScreenResolution.RES_160X120}
        made.append(gymnasium.make("VizdoomBasic-v1", **small | options))
        return made[-1]

    yield make
    for env in made:
        env.close()


@pytest.fixture
def check_play(doom):
    """A function that exports a model, and then plays one episode twice, in two engines.

    Once the model plays it through the wrappers, as `act(observation, is_first)`, and once `play`
    does with the file alone. The two must press the same buttons.
    """

    def check(model, env, head, act, **options):
        _make_lively(env, head, act)
        proof = playsense.export_agent(model, env, "agent.onnx", **options)
        assert proof.agreed == proof.decisions > 100
        game = _game_of(env)
        game.close()  # So that both episodes are an engine's first.
        in_env = [game.get_last_action() for _ in _episode(env, act)]
        steps = []
        terms = {"lockstep": True, "episodes": 1, "seed": game.get_seed()}
        hearing_plugin.play("agent.onnx", on_step=steps.append, **terms)
        np.testing.assert_allclose([step.buttons[0] for step in steps[:-1]], in_env, atol=0.05)
        assert len(np.unique(in_env, axis=0)) > 1
        return Policy("agent.onnx")

    return check


def _game_of(env):
    return env.get_attr("game")[0] if hasattr(env, "num_envs") else env.unwrapped.game


def _episode(env, act):
    """Yield after each step but the last."""
    is_gymnasium = isinstance(env, gymnasium.Env | gymnasium.vector.VectorEnv)
    if not is_gymnasium:
        env.seed(SEED)
    observation = env.reset(seed=SEED)[0] if is_gymnasium else env.reset()
    seed = _game_of(env).get_seed()
    for step in itertools.count():
        observation, _, *endings, _ = env.step(act(observation, step == 0))
        if np.any(endings):
            break
        yield
    _game_of(env).set_seed(seed)  # A vector environment has drawn the next episode's.


def _make_lively(env, head, act):
    """An untrained network always chooses alike, so centre its last layer on what it sees."""

    def explore(observation, is_first):
        action = act(observation, is_first)
        return np.reshape([env.action_space.sample()], np.shape(action))[()]

    seen = []
    env.action_space.seed(0)
    with head.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0].detach())):
        list(_episode(env, explore))
    with torch.no_grad():
        head.weight /= (torch.stack(seen) @ head.weight.T).std(dim=0)[:, None]
        head.bias[:] = -head.weight @ torch.stack(seen).mean(dim=0)
