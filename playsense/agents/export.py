"""`export_agent`: from a trained model and its environment to a file that `doom play` takes."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces

from hearing_plugin.live.game_setup import GameSetup
from onnx_policy import ExportError, Policy
from onnx_policy.exporter import export
from onnx_policy.files import replacing
from onnx_policy.half import to_fp16
from onnx_policy.tensors import Arrays
from playsense.agents import buttons
from playsense.agents.agent import NOISE, Agent
from playsense.agents.environment import Environment
from playsense.agents.models import adopt
from playsense.agents.pipeline import Pipeline, Preprocess
from playsense.agents.proof import SEED, Proof, as_tensors, prove
from playsense.agents.statistics import check_statistics

_EXAMPLES = 4
_FP16_STEPS = 200


def export_agent(
    model: Any,
    env: Any,
    path: str | os.PathLike[str],
    *,
    sample: bool = False,
    preprocess: Preprocess | None = None,
    postprocess: buttons.ToButtons | None = None,
    fp16: bool = False,
) -> Proof:
    """Write a trained ViZDoom agent as a policy file, with all that its wrappers do.

    It resets `env` and plays it for a few hundred steps. Nothing at `path` is replaced unless the
    file, given the raw game, presses the buttons that the model presses through the wrappers.

    Args:
        model: From Stable-Baselines3, or a torch module in the style of CleanRL.
        env: The one that it was trained on, with all its wrappers.
        sample: Draw each action from the model's distribution, rather than take the best.
        preprocess: A torch function on batches that stands for the wrappers that cannot be
            carried, from the first of them to the last. Or one for each, by the name of its class.
        postprocess: A torch function from a batch of actions to the engine's buttons.
        fp16: Then halve the precision. The result says how often the action stays the same.

    Raises:
        ExportError: Something cannot be carried, or the file would play otherwise.
    """
    played = Environment(env)
    check_statistics(model, played.layers)
    network = adopt(model, played.action_space, sample)
    with torch.no_grad(), played.borrowed(), replacing(path) as draft:
        setup = played.describe()
        pipeline = Pipeline(played.layers, setup, preprocess)
        to_buttons = postprocess or buttons.discover(played)
        buttons.verify(played, to_buttons, is_users=postprocess is not None)
        agent = Agent(pipeline, network, to_buttons).eval()
        _write(agent, _observations(played, setup, _EXAMPLES), setup, sample, draft)
        proof = prove(Policy(draft, "cpu", seed=SEED), agent, played, setup)
        if fp16:
            agreement = to_fp16(draft, draft, _observations(played, setup, _FP16_STEPS))
            proof = proof._replace(fp16_agreement=agreement)
    return proof


def _write(agent: Agent, raw: Arrays, setup: GameSetup, sample: bool, path: Path) -> None:
    first = as_tensors({name: array[:1] for name, array in raw.items()})
    try:
        example = {name: raw[name] for name in agent.inputs_read(first)}
    except ExportError:
        raise
    except Exception as error:
        raise ExportError(
            f"The model does not run on this environment's observations: {error!r}\n"
            "Give the environment that it was trained on, and check any preprocess=."
        ) from error
    noise = {NOISE: [agent.draws_made(first)]} if sample else {}
    if noise == {NOISE: [0]}:
        raise ExportError("The model draws from no distribution. Leave sample= out.")
    metadata = {**setup.metadata(), "sample": sample, "training": agent.model.training_notes}
    if isinstance(space := agent.model.actions, spaces.Discrete) and not space.start:
        metadata["actions"] = agent.to_buttons(torch.arange(int(space.n))).tolist()
    export(agent, example, path, metadata, state=agent.first_state, noise=noise)


def _observations(env: Environment, setup: GameSetup, count: int) -> Arrays:
    random, seen = np.random.default_rng(0), []
    for _ in range(count):
        env.step(buttons.random_action(env, random))
        seen.append(env.raw(setup))
    return {name: np.concatenate([raw[name] for raw in seen]) for name in seen[0]}
