"""Three kinds of run: record a match, look at the examples, and play. `study` has the fourth."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from onnx_policy import Policy
from playsense.experiments.observation.plan import EXPERT, NETWORKS
from playsense.experiments.observation.split import Split, distinct
from playsense.experiments.run import Run
from playsense.soccer.recording import record_match
from playsense.soccer.settings import MatchSettings
from robocup_bridge import Rules, play_matches
from robocup_bridge.experts import PREFIX

RECORDING = "match.jsonl.gz"
FEATURES = "features.safetensors"

_RESNET_SECONDS = 0.06  # For one picture.
_RECORDING_SECONDS = 0.0006  # For a cycle.


@dataclass(frozen=True, kw_only=True)
class Record(Run):
    """A match of five Krislets a side in the simulator. It leaves `RECORDING`."""

    number: int
    half_cycles: int

    @property
    def name(self) -> str:
        return f"match{self.number}"

    @property
    def expected_seconds(self) -> float:
        return 2 * self.half_cycles * _RECORDING_SECONDS

    def perform(self, folder: Path) -> dict[str, Any]:
        match = MatchSettings(seed=self.seed, half_cycles=self.half_cycles)
        return {"decisions": record_match(EXPERT, None, folder / RECORDING, match, self.number)}


@dataclass(frozen=True, kw_only=True)
class Look(Run):
    """The frozen features of every picture in a split, for all seeds. It leaves `FEATURES`."""

    split: Split
    weights: Path

    @property
    def name(self) -> str:
        return "features"

    @property
    def expected_seconds(self) -> float:
        return 2 * (self.split.examples + self.split.test_examples) * _RESNET_SECONDS

    def perform(self, folder: Path) -> dict[str, Any]:
        from playsense.imitation.resnet import ResNet18
        from playsense.imitation.two_networks import FrozenFeatures
        from playsense.soccer.paper import look
        from playsense.tensor_files import write_tensors

        frozen, result = FrozenFeatures(ResNet18.load(self.weights)), {}
        for name, sample in zip(("training", "test"), self.split.draw(), strict=True):
            look(frozen, sample)
            result[name] = {"examples": len(sample.decisions), "distinct": distinct(sample)}
        write_tensors(folder / FEATURES, frozen.known, version=1)
        return result


@dataclass(frozen=True, kw_only=True)
class Play(Run):
    """Two matches against the expert, one on each side. With no policy, it meets itself."""

    model: str
    policy: Path | None
    players: int
    half_cycles: int

    @property
    def name(self) -> str:
        return f"play-{self.model}"

    @property
    def expected_seconds(self) -> float:
        decisions = 2 * self.players * self.half_cycles
        return decisions * len(NETWORKS.get(self.model, ())) * _RESNET_SECONDS

    def perform(self, folder: Path) -> dict[str, Any]:
        expert = PREFIX + EXPERT
        # Where "auto" finds a GPU, timing would pick the device, and with it the rounding.
        player = Policy(self.policy, "cpu") if self.policy else expert
        rules = Rules(self.half_cycles)
        home = play_matches(player, expert, self.players, 1, 2 * self.seed, rules)
        away = play_matches(expert, player, self.players, 1, 2 * self.seed + 1, rules)
        scored, conceded = (home.goals[0] + away.goals[0, ::-1]).tolist()
        return {"scored": scored, "conceded": conceded}
