"""A run folder: its config, curves, checkpoint and exported policy."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from gymnasium.wrappers import FilterObservation

from hearing_plugin.tasks.episodes import Task, describe
from onnx_policy.exporter import export
from onnx_policy.files import replacing, reserving
from onnx_policy.half import to_fp16
from playsense.doom.settings import TaskSettings
from playsense.dqn.settings import CHECKPOINT, DQNSettings
from playsense.dqn.training import restore, train
from playsense.errors import UsageError

CONFIG = "config.json"
POLICY = "policy.onnx"
HALF_POLICY = "policy-fp16.onnx"
FORMAT_VERSION = 1
FREE_TO_CHANGE = {"steps", "device", "checkpoint_every"}


def train_run(task: TaskSettings, learner: DQNSettings, folder: Path) -> Path:
    """Train in `folder`, from its checkpoint if it has one, and return the policy's path."""
    # The engine needs a core too, and this network is too small to gain from more threads.
    torch.set_num_threads(1)
    config: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "task": asdict(task),
        "dqn": asdict(learner),
    }
    with reserving(folder / CONFIG):  # Two trainings would overwrite each other's checkpoints.
        _check_folder(folder, config)
        with _training_env(task) as env:
            if not (folder / CHECKPOINT).exists():
                _write_config(folder, config)
            train(env, learner, folder)
            _write_config(folder, config)  # A resumed run may have gone on for more steps.
        return export_run(folder)


def export_run(folder: Path, out: Path | None = None, fp16: bool = False) -> Path:
    """Write the policy of a run's latest checkpoint, by default in its folder. Return its path."""
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        task, learner = TaskSettings(**config["task"]), DQNSettings(**config["dqn"])
        learner.check()
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError) as error:
        raise UsageError(
            f"{folder} holds no {CONFIG} of a DQN run that this playsense can read.\n"
            "Give the --out folder of `playsense doom train`. Imitation has none to export."
        ) from error
    if not (folder / CHECKPOINT).exists():
        raise UsageError(f"{folder} holds no checkpoint yet. Let the training go on for longer.")
    out = out or folder / (HALF_POLICY if fp16 else POLICY)
    with _training_env(task) as env, replacing(out) as draft:
        state = restore(env, replace(learner, device="cpu"), folder)
        metadata = {**describe(env), "training": _settings_in(config) | {"steps": state.step}}
        export(state.network, _some_observations(env, 8), draft, metadata)
        if fp16:
            to_fp16(draft, draft, _some_observations(env, 500))
    return out


def _training_env(task: TaskSettings) -> Task:
    env = task.make("train")
    assert isinstance(env.observation_space, spaces.Dict)
    given = list(env.observation_space)
    senses = [name for name in given if not (task.blind if name == "screen" else task.mute)]
    if not senses:
        raise UsageError("With --blind and no sound, an agent has no sense at all. Leave it one.")
    return env if senses == given else FilterObservation(env, senses)


def _check_folder(folder: Path, config: dict[str, Any]) -> None:
    """Refuse a folder that holds anything to lose, unless it is this very run."""
    if not any((folder / name).exists() for name in (CONFIG, CHECKPOINT, POLICY)):
        return
    try:
        stored = json.loads((folder / CONFIG).read_bytes())
        is_newer = stored["format_version"] > FORMAT_VERSION
        before = _settings_in(stored)
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise UsageError(
            f"{folder} holds files that a run would replace, and no {CONFIG} of a run.\n"
            "Give another folder with --out."
        ) from error
    if is_newer:
        raise UsageError(f"The run in {folder} is from a newer playsense. Upgrade to resume it.")
    if not (folder / CHECKPOINT).exists():
        if (folder / POLICY).exists():
            raise UsageError(
                f"{folder} holds a policy, and no checkpoint to resume from.\n"
                "Give another folder with --out."
            )
        return
    changed = [
        f"{name} is {before[name]}, not {value}"
        for name, value in _settings_in(config).items()
        if name not in FREE_TO_CHANGE and before[name] != value
    ]
    if changed:
        raise UsageError(
            f"{folder} holds a run with other settings: {'; '.join(changed)}.\n"
            "Give the same settings to resume it, or another folder with --out."
        )


def _settings_in(config: dict[str, Any]) -> dict[str, Any]:
    """A setting that is newer than the run had its default."""
    return {**asdict(TaskSettings()), **asdict(DQNSettings()), **config["task"], **config["dqn"]}


def _write_config(folder: Path, config: dict[str, Any]) -> None:
    with replacing(folder / CONFIG) as draft:
        draft.write_text(json.dumps(config, indent=2) + "\n")


def _some_observations(env: Task, count: int) -> dict[str, Any]:
    env.action_space.seed(0)
    seen = [env.reset(seed=0)[0]]
    while len(seen) < count:
        observation, _, terminated, truncated, _ = env.step(env.action_space.sample())
        seen.append(env.reset()[0] if terminated or truncated else observation)
    return {name: np.stack([observation[name] for observation in seen]) for name in seen[0]}
