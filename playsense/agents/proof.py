"""Playing the user's model through the user's wrappers, beside the file on the raw game."""

from typing import Any, NamedTuple

import numpy as np
import torch

from hearing_plugin.live.game_setup import GameSetup
from onnx_policy import ExportError, Policy
from playsense.agents.agent import NOISE, Agent
from playsense.agents.buttons import random_action
from playsense.agents.draws import Draws
from playsense.agents.environment import Environment

SEED = 0
STEPS = 256
LEAST_AGREEMENT = 0.99  # Rounding can tip a near tie, but hardly ever does.

_RANDOM_EVERY = 4  # A model that stands still would show the file only one picture.
_TOLERANCE = 0.01  # Of a value, or of its range up to one level of a pixel.


class Proof(NamedTuple):
    """In how many of the decisions compared the fp32 file pressed what the model did."""

    decisions: int
    agreed: int
    fp16_agreement: float | None = None  # How often the fp16 file presses what that one does.


def prove(policy: Policy, agent: Agent, env: Environment, setup: GameSetup) -> Proof:
    """Raise `ExportError` unless `policy`, opened with `SEED`, plays as the model does."""
    explorer, same_noise = np.random.default_rng(1), np.random.default_rng(SEED)
    pairs = []
    for step in range(STEPS):
        if step in (0, STEPS // 2):
            env.reset()
        if env.is_first:
            policy.reset()
            state = agent.fresh_state()
        raw = env.raw(setup)
        _check_observation(agent, agent.pipeline(as_tensors(raw), state), env.seen, step)
        in_file = policy(raw)["buttons"][0]
        spec = policy.noise.get(NOISE)
        noise = spec and torch.from_numpy(same_noise.random((1, *spec.shape), np.float32))
        with Draws(noise):
            action = agent.model.original(env.seen, state)
        if step % _RANDOM_EVERY == _RANDOM_EVERY - 1:
            env.step(random_action(env, explorer))
        elif (pressed := env.step(action)) is not None:
            pairs.append((pressed, in_file))
    if len(env.step_tics) > 1:
        raise ExportError(
            f"The environment's steps last {sorted(env.step_tics)} tics, and a policy has one "
            "frame skip. Nothing was written."
        )
    return _compare(*np.stack(pairs, axis=1))


def as_tensors(arrays: dict[str, Any]) -> dict[str, torch.Tensor]:
    """Return copies, which a user's function is free to write in."""
    return {name: torch.tensor(array) for name, array in arrays.items()}


def _compare(pressed: Any, in_file: Any) -> Proof:
    allowed = _TOLERANCE * np.abs(pressed).max(axis=0) + 1e-4
    agrees = (np.abs(in_file - pressed) <= allowed).all(axis=1)
    if agrees.mean() < LEAST_AGREEMENT:
        first = agrees.argmin()
        raise ExportError(
            f"The file pressed other buttons than the model in {(~agrees).sum()} of {len(agrees)} "
            f"decisions, first {in_file[first]} for {pressed[first]}. Nothing was written.\n"
            "Look for a wrapper that is random, or that keeps something from step to step."
        )
    return Proof(len(agrees), int(agrees.sum()))


def _check_observation(agent: Agent, ours: Any, theirs: Any, step: int) -> None:
    """A model may choose alike on wrong observations for a while, so these are compared too."""
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in theirs.keys() & ours.keys():
            _check_observation(agent, ours[key], theirs[key], step)
        return
    if isinstance(theirs, dict) or isinstance(ours, dict):
        difference = "only one is a dict"
    elif ours.shape != theirs.shape:
        difference = f"its shape is {tuple(ours.shape[1:])}, not {theirs.shape[1:]}"
    else:
        sizes = np.abs(theirs.astype(np.float32))
        errors = np.abs(ours.numpy() - theirs.astype(np.float32))
        is_close = errors <= _TOLERANCE * np.maximum(sizes, min(sizes.max(), 101)) + 1e-6
        # Normalising can magnify a resized pixel's last level. A user's function must match it all.
        if is_close.all() or (not agent.pipeline.replaced and is_close.mean() >= LEAST_AGREEMENT):
            return
        difference = f"they differ by up to {errors.max():.3g}"
    replaced = " and ".join(agent.pipeline.replaced)
    remedy = (
        f"Make preprocess= do what {replaced} does."
        if replaced
        else ("Look for a wrapper that changes observations besides its stated job.")
    )
    raise ExportError(
        f"At step {step}, the policy's observation is not the one that the model gets: "
        f"{difference}. Nothing was written.\n{remedy}"
    )
