"""Train an agent with Stable-Baselines3, export it, and let the file play.

pip install stable-baselines3 opencv-python-headless
python examples/export_sb3_agent.py
playsense doom play basic.onnx --window
"""

import argparse

import gymnasium
import vizdoom
import vizdoom.gymnasium_wrapper  # It registers the environments.
from gymnasium.wrappers import GrayscaleObservation, ResizeObservation, TransformObservation
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

import hearing_plugin
import playsense


def make_env():
    small = vizdoom.ScreenResolution.RES_160X120
    env = gymnasium.make("VizdoomBasic-v1", frame_skip=8, screen_resolution=small)
    env = TransformObservation(env, lambda parts: parts["screen"], env.observation_space["screen"])
    return GrayscaleObservation(ResizeObservation(env, (24, 32)), keep_dim=True)


parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
parser.add_argument("--steps", type=int, default=25_000)
parser.add_argument("--episodes", type=int, default=20)
parser.add_argument("--out", default="basic.onnx")
arguments = parser.parse_args()

env = VecNormalize(VecFrameStack(DummyVecEnv([make_env]), 2))
model = PPO("MlpPolicy", env, n_steps=min(512, arguments.steps), seed=0)
model.learn(arguments.steps)

proof = playsense.export_agent(model, env, arguments.out, sample=True)
print(f"The file pressed the model's buttons in {proof.agreed} of {proof.decisions} decisions.")
env.close()

result = hearing_plugin.play(arguments.out, episodes=arguments.episodes, lockstep=True, seed=1)
print(f"Its mean reward is {result.reward / arguments.episodes:.1f}.")
