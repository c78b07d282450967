"""The DQN's training loop."""

import copy
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import gymnasium
import torch
from tqdm import tqdm

from playsense.dqn.checkpoint import TrainingState
from playsense.dqn.curves import Curves
from playsense.dqn.network import QNetwork, Tensors
from playsense.dqn.replay import Replay
from playsense.dqn.settings import CHECKPOINT, DQNSettings
from playsense.dqn.update import new_optimizer, update
from playsense.errors import UsageError

Env = gymnasium.Env[Any, Any]


def train(env: Env, settings: DQNSettings, folder: Path) -> QNetwork:
    """Return a network trained on `env`, which has dict observations and discrete actions.

    Curves and checkpoints go to `folder`. If it holds a checkpoint, training goes on from there,
    and on a CPU ends with the very weights that an unbroken run would have had.
    """
    settings.check()
    state = restore(env, settings, folder)
    if state.step > settings.steps:
        raise UsageError(f"{folder} is already at step {state.step}. Give more --steps.")
    saved_at = state.step
    recent_returns: deque[float] = deque(maxlen=100)
    curves = Curves(folder, state.step + 1)
    with tqdm(
        initial=state.step, total=settings.steps, unit="step", desc="Training", mininterval=1
    ) as progress:
        while state.step < settings.steps:
            results = _play_episode(env, state, settings)
            curves.add(state.step, results)
            recent_returns.append(results["episode/return"])
            progress.set_postfix(mean_return=f"{fmean(recent_returns):.2f}", refresh=False)
            progress.update(state.step - progress.n)
            # Between episodes, the engine holds no state that a checkpoint would miss.
            if state.step >= min(saved_at + settings.checkpoint_every, settings.steps):
                state.save(folder / CHECKPOINT)
                saved_at = state.step
    return state.network


def restore(env: Env, settings: DQNSettings, folder: Path) -> TrainingState:
    """Return the learner in the checkpoint in `folder`, or a new one if there is none."""
    state = _new_state(env, settings)
    if (folder / CHECKPOINT).exists():
        state.load(folder / CHECKPOINT)
    return state


def _new_state(env: Env, settings: DQNSettings) -> TrainingState:
    has_cuda = torch.cuda.is_available()
    if settings.device == "cuda" and not has_cuda:
        raise UsageError("torch finds no CUDA device. Install a CUDA build, or use --device cpu.")
    torch.manual_seed(settings.seed)
    assert isinstance(env.action_space, gymnasium.spaces.Discrete)
    example = _as_batch(env.observation_space.sample(), torch.device("cpu"))
    network = QNetwork(example, int(env.action_space.n), settings)
    replay = Replay(settings.replay_size, network.sense(example))
    network.to("cuda" if has_cuda and settings.device != "cpu" else "cpu")
    return TrainingState(network, copy.deepcopy(network), new_optimizer(network, settings), replay)


def _play_episode(env: Env, state: TrainingState, settings: DQNSettings) -> dict[str, float]:
    """Play one episode, learning on the way, and return its points on the curves."""
    network, replay = state.network, state.replay
    device = network.advantage.weight.device
    observation, _ = env.reset(seed=int(torch.randint(2**62, ())))
    features = network.sense(_as_batch(observation, device))
    rewards, losses = [], []
    terminated = truncated = exploring = False
    while not (terminated or truncated or state.step == settings.steps):
        if not (exploring and torch.rand(()) < settings.persistence):
            exploring = bool(torch.rand(()) < settings.epsilon(state.step))
            action = _choose(network, features, exploring)
        observation, reward, terminated, truncated, _ = env.step(action)
        rewards.append(float(reward))
        replay.add(features, action, rewards[-1])
        features = network.sense(_as_batch(observation, device))
        state.step += 1

        warm = state.step > max(settings.warm_up, settings.n_step)
        if warm and state.step % settings.update_every == 0:
            losses.append(update(state, settings, device))
        if state.step % settings.target_every == 0:
            state.target.load_state_dict(network.state_dict())
    replay.end_episode(features, terminated)
    return {
        "episode/return": sum(rewards),
        "episode/steps": len(rewards),
        "learning/epsilon": settings.epsilon(state.step),
        **({"learning/loss": fmean(losses)} if losses else {}),
    }


@torch.no_grad()
def _choose(network: QNetwork, features: Tensors, at_random: bool) -> int:
    if at_random:
        return int(torch.randint(network.advantage.out_features, ()))
    return int(network.q_values(features).argmax())


def _as_batch(observation: Mapping[str, Any], device: torch.device) -> Tensors:
    return {name: torch.from_numpy(array[None]).to(device) for name, array in observation.items()}
