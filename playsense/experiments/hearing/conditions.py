"""The rows of the experiment: what the agent senses, and its preset of the DQN."""

from dataclasses import replace
from typing import Any, NamedTuple

from hearing_plugin.tasks import Goal
from playsense.doom.settings import TaskSettings
from playsense.dqn.settings import DQNSettings

PAPER = DQNSettings(
    # As published.
    steps=600_000,
    sight="convolutions",
    listening="convolutions",
    dueling=False,
    double=False,
    n_step=1,
    action_gap=0,
    persistence=0,
    optimizer="rmsprop",
    learning_rate=0.00025,
    anneal=False,
    discount=0.99,
    batch_size=64,
    replay_size=10_000,
    final_epsilon=0.1,
    # Left unsaid.
    loss="squared",
    max_gradient_norm=None,
    update_every=4,
    target_every=1_000,
    warm_up=1_000,
    exploration_steps=300_000,
    device="cpu",
)
OURS = DQNSettings(steps=60_000, reward_scale=0.005, first_value=-1.0, device="cpu")
TUNED = replace(
    PAPER,
    steps=300_000,
    listening="dense",
    n_step=5,
    optimizer="adam",
    learning_rate=0.0005,
    anneal=True,
    loss="huber",
    max_gradient_norm=10.0,
    reward_scale=0.01,
    replay_size=100_000,
    exploration_steps=100_000,
    final_epsilon=0.05,
    checkpoint_every=50_000,
)

TEST_EPSILON = 0.05
TIME_LIMITS: dict[Goal, int] = {"big-room": 1000, "fixed": 1000, "any-room": 2100}

_EVERY_GOAL = tuple(TIME_LIMITS)


class Condition(NamedTuple):
    """A row of the table."""

    title: str
    learner: DQNSettings
    senses: dict[str, Any]  # Fields of `TaskSettings`.
    goals: tuple[Goal, ...] = ("any-room",)

    def task(self, goal: Goal) -> TaskSettings:
        """Return the task, with the goal placed so."""
        limit = TIME_LIMITS[goal]
        return TaskSettings(task="five-rooms", goal=goal, time_limit=limit, **self.senses)

    def cut_to(self, steps: int | None) -> DQNSettings:
        """Return its learner with at most so many steps, exploring for the same share."""
        share = min(1, (steps or self.learner.steps) / self.learner.steps)
        scaled = "steps", "exploration_steps"
        changes: Any = {name: max(1, round(share * getattr(self.learner, name))) for name in scaled}
        return replace(self.learner, **changes)


CONDITIONS = {
    "vision": Condition("Vision", PAPER, {"cue": "none"}, _EVERY_GOAL),
    "raw": Condition("Vision + raw", PAPER, {"cue": "raw"}, _EVERY_GOAL),
    "pitch": Condition("Vision + pitch", PAPER, {"cue": "pitch"}, _EVERY_GOAL),
    **{
        f"{cue}-{percent}": Condition(
            f"Vision + {cue} on {percent}%", PAPER, {"cue": cue, "cue_chance": percent / 100}
        )
        for cue in ("raw", "pitch")
        for percent in (20, 50)
    },
    "tuned-vision": Condition("Tuned: vision", TUNED, {"cue": "none"}),
    "tuned-raw": Condition("Tuned: vision + raw", TUNED, {"cue": "raw"}),
    "tuned-pitch": Condition("Tuned: vision + pitch", TUNED, {"cue": "pitch"}),
    "binaural": Condition("Ours: vision + binaural", OURS, {}, _EVERY_GOAL),
    "binaural-no-walls": Condition("Ours: the same, through walls", OURS, {"walls": False}),
    "binaural-blind": Condition("Ours: binaural alone", OURS, {"blind": True}),
}
