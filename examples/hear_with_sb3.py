"""Stable-Baselines3 learns ViZDoom's "my way home" by ear, with a beacon on the goal.

    python examples/hear_with_sb3.py [--steps N] [--mute]

It is then scored twice in new episodes: as it is, and with its ears stopped.
"""

import argparse

import gymnasium
import numpy as np
import torch
import vizdoom.gymnasium_wrapper  # noqa: F401
from gymnasium import spaces
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from hearing_plugin import AddHearing, Emitter
from playsense import Cochlea

GOAL = 1040, -352
GLIMPSE = spaces.Box(0, 255, (12, 16, 3), np.uint8)


def make_env(mute: bool = False) -> gymnasium.Env:
    env = gymnasium.make("VizdoomMyWayHome-v1", frame_skip=8, screen_resolution="RES_160X120")
    env = AddHearing(env, [Emitter("beacon", at=GOAL, gain=0 if mute else 1)], static_geometry=True)
    return gymnasium.wrappers.TransformObservation(
        env,
        lambda seen: {"screen": seen["screen"][5::10, 5::10], "audio": seen["audio"]},
        spaces.Dict(screen=GLIMPSE, audio=env.observation_space["audio"]),
    )


class EyesAndEars(BaseFeaturesExtractor):
    """SB3 scales pictures but not int16 sound, and `Cochlea` takes the samples as they are."""

    def __init__(self, space: spaces.Dict) -> None:
        ears = Cochlea()
        heard = ears(torch.zeros(1, *space["audio"].shape)).shape[1]
        super().__init__(space, features_dim=heard + 32)
        self.ears = ears
        self.eyes = torch.nn.Sequential(
            torch.nn.Flatten(), torch.nn.Linear(np.prod(GLIMPSE.shape), 32), torch.nn.Tanh()
        )

    def forward(self, seen: dict[str, torch.Tensor]) -> torch.Tensor:
        return torch.cat([self.eyes(seen["screen"]), self.ears(seen["audio"])], dim=1)


def score(model: PPO, episodes: int, mute: bool) -> str:
    successes = steps = 0
    with make_env(mute) as env:
        for episode in range(episodes):
            seen, _ = env.reset(seed=1000 + episode)
            is_over = False
            while not is_over:
                seen, reward, terminated, truncated, _ = env.step(model.predict(seen)[0])
                is_over, steps = terminated or truncated, steps + 1
            successes += reward > 0
    return f"home in {successes} of {episodes} episodes, which took {steps / episodes:.0f} steps"


def main(steps: int, episodes: int, seed: int, mute: bool) -> None:
    torch.set_num_threads(1)
    envs = make_vec_env(make_env, n_envs=4, seed=seed, env_kwargs={"mute": mute})
    model = PPO(
        "MultiInputPolicy",
        envs,
        n_steps=min(256, steps // 4),
        batch_size=128,
        n_epochs=4,
        learning_rate=1e-3,
        gamma=0.97,
        ent_coef=0.005,
        policy_kwargs={"features_extractor_class": EyesAndEars},
        seed=seed,
    )
    model.learn(steps)
    envs.close()
    if not mute:
        print("Hearing:", score(model, episodes, mute=False))
    print("Muted:  ", score(model, episodes, mute=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=80_000)
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--mute", action="store_true", help="train with no sound, too")
    main(**vars(parser.parse_args()))
