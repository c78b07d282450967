"""What the policy benchmarks time: each policy, its twin in torch, and real observations.

A twin is built from the classes that trained the policy. Its weights are random, which time alike.
"""

from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import onnx
import torch

import hearing_plugin
from hearing_plugin.live.game_setup import GameSetup
from hearing_plugin.tasks.episodes import play_episodes
from onnx_policy import Policy
from onnx_policy.exporter import export
from onnx_policy.tensors import Arrays, zeros
from onnx_policy.timing import durations
from playsense import shipped
from playsense.doom.settings import DUEL_LEARNER
from playsense.doom.student import Student
from playsense.dqn.network import QNetwork
from playsense.dqn.settings import DQNSettings
from playsense.imitation.commander import MAIN, Commander, Orders
from playsense.imitation.keypoints import Keypoints
from playsense.imitation.palette import Palette
from playsense.imitation.resnet import ResNet18
from playsense.imitation.settings import PAPER as PAPER_LEARNER
from playsense.imitation.settings import ImitationSettings
from playsense.imitation.two_networks import MostConfident, make_chooser
from robocup_bridge import Rules, play_matches
from robocup_bridge.pictures.views import VIEW_NAMES

PAPER = "two-backbones"
OBSERVATIONS = 256


class Subject(NamedTuple):
    name: str
    path: Path
    twin: torch.nn.Module
    observations: Arrays

    def batch(self, size: int) -> Arrays:
        return {name: x[np.arange(size) % len(x)] for name, x in self.observations.items()}

    def sizes_within(self, sizes: tuple[int, ...], seconds: float) -> list[int]:
        """The batch sizes that the CPU should finish in this time."""
        policy, batch = Policy(self.path, "cpu"), self.batch(1)
        each = durations(lambda: policy(batch), 0).min()
        return [size for size in sizes if size * each <= seconds]


class Witness(Policy):
    """A policy that keeps what it is shown."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, "cpu")
        self.shown: list[Arrays] = []

    def __call__(self, inputs: Any, players: Any = None) -> Arrays:
        self.shown.append({name: inputs[name].copy() for name in self.inputs})
        return super().__call__(inputs, players)

    def observations(self) -> Arrays:
        return {n: np.concatenate([x[n] for x in self.shown])[-OBSERVATIONS:] for n in self.inputs}


def maze(policy: Policy) -> torch.nn.Module:
    with gymnasium.make("playsense/Maze-v0", split="test") as env:
        list(play_episodes(policy, env, count=12, seed=0))
    blank = {name: torch.from_numpy(x) for name, x in zeros(policy.inputs, 1).items()}
    return QNetwork(blank, len(policy.metadata["actions"]), DQNSettings())


def duel(policy: Policy) -> torch.nn.Module:
    hearing_plugin.play(policy, bots=7, minutes=1, lockstep=True, seed=0)
    return Student(GameSetup.read(policy), DUEL_LEARNER, knows_last_action=True)


def soccer(policy: Policy) -> torch.nn.Module:
    play_matches(policy, "expert:krislet", players=3, rules=Rules(half_cycles=100))
    blank = {name: x[0] for name, x in zeros(policy.inputs, 1).items()}
    images = {name: blank.pop(name) for name in VIEW_NAMES}
    training, commands = policy.metadata["training"], policy.metadata["commands"]
    names = training.keys() & asdict(ImitationSettings())
    settings = ImitationSettings(**{name: training[name] for name in names})
    hues = torch.nn.functional.normalize(torch.randn(7, 3)).numpy()
    palette = Palette(np.zeros(3, np.float32), hues)
    sizes = [image.shape[:2] for image in images.values()]
    keypoints = Keypoints([palette] * len(sizes), sizes, centred=False)
    orders = {MAIN: Orders(torch.arange(9) % len(commands), torch.rand(9, 2))}
    return Commander(keypoints, images, blank, orders, [(MAIN, 1, 1)], settings)


PLAY_AND_BUILD = {
    "maze": maze,
    "duel": duel,
    "duel-deaf": duel,
    "krislet": soccer,
    "striker": soccer,
}
"""For each shipped policy, a function that lets it play for a while and returns its twin."""

NAMES = (*sorted(path.stem for path in shipped("maze").parent.glob("*.onnx")), PAPER)


def subject(name: str) -> Subject:
    """Make ready what has this name. Its files go in the working folder."""
    torch.manual_seed(0)
    source = "krislet" if name == PAPER else name
    policy = Witness(shipped(source))
    twin = PLAY_AND_BUILD[source](policy).eval()
    observations, path = policy.observations(), Path(f"{name}.onnx")
    example = {name: x[:1] for name, x in observations.items()}
    if name == PAPER:
        backbone = ResNet18()
        choosers = [make_chooser(view, backbone, 3, PAPER_LEARNER) for view in VIEW_NAMES]
        twin = MostConfident(choosers, twin)
        export(twin, example, path)
        return Subject(name, path, twin, observations)
    export(twin, example, path, state={n: x[0] for n, x in zeros(policy.state, 1).items()})
    sizes = weight_bytes(path), weight_bytes(policy.path)
    if not np.isclose(*sizes, rtol=0.02):
        raise SystemExit(f"The twin of {name} is out of date: the two have {sizes} bytes.")
    return Subject(name, policy.path, twin, observations)


def weight_bytes(path: Path) -> int:
    graph = onnx.load(path).graph
    constants = (attribute.t for node in graph.node for attribute in node.attribute)
    return sum(map(len, {tensor.raw_data for tensor in (*graph.initializer, *constants)}))
