"""Writing and opening policy files, with the checks that come with each."""

from collections.abc import Iterator
from functools import partial

import gymnasium
import numpy as np
import torch
import vizdoom
import vizdoom.gymnasium_wrapper
from gymnasium.wrappers import ResizeObservation, TransformObservation
from stable_baselines3 import PPO

from benchmarks.parts import Peers, Row
from benchmarks.tables import scaled
from benchmarks.timing import growth, once
from onnx_policy import Policy
from onnx_policy.exporter import export
from onnx_policy.half import to_fp16
from playsense import Cochlea, export_agent

WIDTHS = {"0.6M weights": 256, "6M weights": 2560}
SCREEN = (24, 32)
FEATURES = 3 * SCREEN[0] * SCREEN[1]


def network(width: int) -> torch.nn.Module:
    layers = torch.nn.Linear(FEATURES, width), torch.nn.ReLU(), torch.nn.Linear(width, 4)
    return torch.nn.Sequential(*layers)


def exporting_an_agent(width: int) -> float:
    small = vizdoom.ScreenResolution.RES_160X120
    env = gymnasium.make("VizdoomBasic-v1", frame_skip=4, screen_resolution=small)
    env = TransformObservation(env, lambda parts: parts["screen"], env.observation_space["screen"])
    with ResizeObservation(env, SCREEN) as env:
        model = PPO("MlpPolicy", env, policy_kwargs={"net_arch": {"pi": [width], "vf": []}}, seed=0)
        return once(partial(export_agent, model, model.get_env(), "agent.onnx"))


def rows(peers: Peers) -> Iterator[Row]:
    torch.set_num_threads(1)
    example = np.random.default_rng(0).random((64, FEATURES), np.float32)
    files = {size: f"{width}.onnx" for size, width in WIDTHS.items()}
    exports = {size: partial(export, network(WIDTHS[size]), example, files[size]) for size in files}
    yield growth("`export`", exports)
    yield growth("Opening a `Policy`", {s: partial(Policy, file) for s, file in files.items()})
    (name,) = Policy(files["0.6M weights"]).inputs
    halve = partial(to_fp16, action=lambda outputs: outputs["output"].argmax(axis=1))
    halvings = {s: partial(halve, file, "half.onnx", {name: example}) for s, file in files.items()}
    yield growth("`to_fp16`", halvings)
    yield scaled("`export_agent`", *((s, exporting_an_agent(width)) for s, width in WIDTHS.items()))
    clips = {
        f"{n} clips": torch.randint(-9999, 9999, (n, 2520, 2), dtype=torch.int16) for n in (64, 640)
    }
    yield growth("`Cochlea`", {size: partial(Cochlea(), batch) for size, batch in clips.items()})
