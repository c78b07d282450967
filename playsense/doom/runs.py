"""A run folder: its config, curves, checkpoint and exported policy."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium.wrappers import FilterObservation

from hearing_plugin.tasks.episodes import Task, describe
from onnx_policy.exporter import export
from onnx_policy.files import replacing
from playsense.doom.settings import TaskSettings
from playsense.dqn.settings import DQNSettings
from playsense.dqn.training import CHECKPOINT, train
from playsense.errors import UsageError

CONFIG = "config.json"
POLICY = "policy.onnx"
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
    _check_folder(folder, config)
    with task.make("train") as full_env:
        env: Task = FilterObservation(full_env, ["screen"]) if task.mute else full_env
        if not (folder / CHECKPOINT).exists():
            _write_config(folder, config)
        network = train(env, learner, folder)
        _write_config(folder, config)  # A resumed run may have gone on for more steps.
        metadata = {**describe(env), "training": _settings_in(config)}
        export(network, _some_observations(env), folder / POLICY, metadata)
    return folder / POLICY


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
        if name not in FREE_TO_CHANGE and before.get(name, value) != value
    ]
    if changed:
        raise UsageError(
            f"{folder} holds a run with other settings: {'; '.join(changed)}.\n"
            "Give the same settings to resume it, or another folder with --out."
        )


def _settings_in(config: dict[str, Any]) -> dict[str, Any]:
    return {**config["task"], **config["dqn"]}


def _write_config(folder: Path, config: dict[str, Any]) -> None:
    with replacing(folder / CONFIG) as draft:
        draft.write_text(json.dumps(config, indent=2) + "\n")


def _some_observations(env: Task) -> dict[str, Any]:
    seen = [env.reset(seed=0)[0], *(env.step(0)[0] for _ in range(7))]
    return {name: np.stack([observation[name] for observation in seen]) for name in seen[0]}
