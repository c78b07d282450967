"""The settings of simulated matches, of practice in them, and of a student."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from playsense.imitation.settings import MAX_EXAMPLES, PAPER, ImitationSettings
from playsense.ranges import require_within


@dataclass(frozen=True, kw_only=True)
class MatchSettings:
    players: int = 5
    """On each side, 1 to 11."""
    matches: int = 1
    """How many to play."""
    seed: int = 0
    """Fixes the noise, the player types and everything else that is random."""
    half_cycles: int = 3000
    """The length of a half, at ten cycles a second."""


@dataclass(frozen=True, kw_only=True)
class PracticeSettings:
    expert: str | None = None
    """Also play in the simulator, with this expert saying what was right: krislet or striker."""
    rounds: int = 6
    """How many times to play and then study (DAgger). The expert plays all of the first."""
    decisions: int = 20_000
    """About how many to play in a round."""

    def check(self) -> None:
        require_within("--rounds", self.rounds, 1, 1000)
        require_within("--decisions", self.decisions, 1, MAX_EXAMPLES // 2 // self.rounds)


class Preset(NamedTuple):
    examples: int
    settings: ImitationSettings


PRESETS = {
    "reactive": Preset(6000, ImitationSettings()),
    "league": Preset(
        200_000,
        ImitationSettings(updates=12_000, batch_size=256, hidden_units=256, modes=4, sparsity=0.0),
    ),
    "paper": Preset(1617, PAPER),
}


@dataclass(frozen=True, kw_only=True)
class LearnerOptions:
    """What is not given is the preset's."""

    seed: int = 0
    """Fixes everything random."""
    updates: int | None = None
    """Steps of gradient descent."""
    batch_size: int | None = None
    """Examples in each step."""
    learning_rate: float | None = None
    """At its peak."""
    hidden_units: int | None = None
    """The width of the hidden layers."""
    memory_units: int | None = None
    """The size of a memory that the network carries from step to step."""
    window: int | None = None
    """With a memory, how many steps in a row are studied together."""
    modes: int | None = None
    """How many different answers a command's parameters may have in one scene."""
    sparsity: float | None = None
    """The price of heeding one more colour."""

    def over(self, preset: ImitationSettings) -> ImitationSettings:
        return replace(preset, **{name: x for name, x in vars(self).items() if x is not None})
