"""Playing a task with a policy file, and the metadata that says which task a policy plays."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from hearing_plugin.checks import check_range
from hearing_plugin.live.game_setup import GAME, MAX_FRAME_SKIP
from hearing_plugin.tasks.pillar import PillarEnv
from hearing_plugin.wrapper import Observation
from onnx_policy import Policy, PolicyError, TensorSpec

Task = gymnasium.Env[Observation, Any]


class Episode(NamedTuple):
    """How an episode ended."""

    success: bool
    tics: int


class Step(NamedTuple):
    """What `on_step` is told, after each reset and each action."""

    action: int | None  # None after a reset.
    observation: Observation
    info: dict[str, Any]


def describe(env: Task) -> dict[str, Any]:
    """Return the metadata for a policy trained on `env`, whose "action" is an index."""
    task = env.unwrapped
    assert isinstance(task, PillarEnv)
    return {
        "game": GAME,
        "frame_skip": task.frame_skip,
        "buttons": [button.name for button in task.game.get_available_buttons()],
        "actions": task.presses,
        "hearing": {"sample_rate": task.hearing.sample_rate},
    }


def options_for(policy: Policy) -> dict[str, Any]:
    """Return the keyword arguments that set a task up as the policy was trained."""
    policy.require_game(GAME)
    match policy.metadata:
        case {"frame_skip": int(frame_skip), "hearing": {"sample_rate": int(sample_rate)}}:
            check_range(f"{policy.path}: its frame_skip", frame_skip, 1, MAX_FRAME_SKIP)
            return {"frame_skip": frame_skip, "sample_rate": sample_rate}
    raise PolicyError(
        f"{policy.path} does not state its frame skip and hearing.\n"
        "Export it with metadata=hearing_plugin.tasks.episodes.describe(env)."
    )


def play_episodes(
    policy: Policy,
    env: Task,
    count: int,
    seed: int,
    on_step: Callable[[Step], None] | None = None,
    epsilon: float = 0.0,
) -> Iterator[Episode]:
    """Yield `count` episodes as they end. With one seed, every policy gets the same maps.

    `epsilon` is the chance that an action is random, and not the policy's.
    """
    _check_fit(policy, env)
    luck = np.random.default_rng([seed, 1])  # Not the stream from which the maps are drawn.
    env.action_space.seed(int(luck.integers(2**63)))
    for index in range(count):
        observation, info = env.reset(seed=None if index else seed)
        policy.reset()
        action, terminated, truncated = None, False, False
        while True:
            if on_step is not None:
                on_step(Step(action, observation, info))
            if terminated or truncated:
                break
            batch = {name: array[None] for name, array in observation.items()}
            action = int(policy(batch)["action"][0])
            if not env.action_space.contains(action):
                raise PolicyError(f"{policy.path} chose action {action}, which it does not list.")
            if luck.random() < epsilon:
                action = int(env.action_space.sample())
            observation, _, terminated, truncated, info = env.step(action)
        yield Episode(info["is_success"], info["tics"])


def _check_fit(policy: Policy, env: Task) -> None:
    assert isinstance(env.observation_space, gymnasium.spaces.Dict)
    given = {
        name: TensorSpec(space.shape or (), np.dtype(space.dtype))
        for name, space in env.observation_space.items()
    }
    expected = describe(env)
    comparisons = [
        *((f"input {name!r}", spec, given.get(name)) for name, spec in policy.inputs.items()),
        ("output 'action'", policy.outputs.get("action"), TensorSpec((), np.dtype(np.int64))),
        *((key, policy.metadata.get(key), expected[key]) for key in ("buttons", "actions")),
    ]
    for what, in_policy, in_task in comparisons:
        if in_policy != in_task:
            raise PolicyError(
                f"{policy.path} does not fit this task: for {what} it has {in_policy}, and the "
                f"task has {in_task}.\nGive the --task and --cue on which it was trained."
            )
