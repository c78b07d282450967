"""The sizes of the experiment, and what the paper found."""

from dataclasses import dataclass, field, replace

from playsense.imitation.settings import PAPER, ImitationSettings
from playsense.soccer.settings import PRESETS, MatchSettings

OURS = "ours"
NETWORKS = {"full": ("full",), "zoomed": ("zoomed",), "combined": ("full", "zoomed")}
"""The rows of the paper's Table 1, each with the views whose networks have a say in it."""
MODELS = (*NETWORKS, OURS)

PUBLISHED = {
    "full": {"kick": 0.84, "dash": 0.56, "turn": 0.59, "macro": 0.67},
    "zoomed": {"kick": 0.93, "dash": 0.57, "turn": 0.57, "macro": 0.69},
    "combined": {"kick": 0.92, "dash": 0.61, "turn": 0.61, "macro": 0.71},
}
PUBLISHED_EXAMPLES = PRESETS["paper"].examples
STAND_IN = "ResNet-18 stands in for the paper's CaffeNet."

EXPERT = "krislet"


@dataclass(frozen=True, kw_only=True)
class Course:
    """What is taught for one seed."""

    sizes: tuple[int, ...] = (24, 99, 405, PUBLISHED_EXAMPLES)  # Later seeds do only the last.
    paper: ImitationSettings = PAPER
    ours: ImitationSettings = field(default_factory=ImitationSettings)
    label: str = ""  # For the policy files to bear.


@dataclass(frozen=True, kw_only=True)
class Plan:
    """By default, the paper's protocol. The curve, the seeds and the play are additions."""

    seed: int = 0  # The first. It also fixes the matches and the split, which the others share.
    seeds: int = 3
    course: Course = field(default_factory=Course)
    test_examples: int = 1029
    training_matches: int = 10  # These three are for when no recordings are given.
    test_matches: int = 3
    recorded_half_cycles: int = MatchSettings.half_cycles
    players: int = 1  # In play. Two ResNets take a tenth of a second for each decision.
    half_cycles: int = 750


QUICK = Plan(
    seeds=2,
    course=Course(
        sizes=(9, 45), paper=replace(PAPER, updates=200), ours=ImitationSettings(updates=200)
    ),
    test_examples=30,
    training_matches=1,
    test_matches=1,
    recorded_half_cycles=400,
    half_cycles=25,
)
