"""Judging a policy against what an expert did in recordings."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from playsense.imitation.sampling import BalancedSampler
from playsense.imitation.scores import confusion_matrix, f1_scores
from playsense.soccer.examples import ANGLE, Paths, parameters_of, read_all, require_enough
from robocup_bridge import SoccerPolicy
from robocup_bridge.decisions import Decision
from robocup_bridge.observation import BODY
from robocup_bridge.policy import Options
from robocup_bridge.vectors import wrap


class Evaluation(NamedTuple):
    examples: int
    available: dict[str, int]  # How many of each command the recordings hold.
    f1: dict[str, float]  # By command, and "macro".
    confusion: dict[str, dict[str, int]]  # By the expert's command, then the policy's.
    median_error: dict[str, float]  # By command and parameter, as "kick_direction".
    p90_error: dict[str, float]


def evaluate(policy: SoccerPolicy, recordings: Paths, examples: int, seed: int) -> Evaluation:
    """Score a policy on a balanced sample.

    A parameter's error is measured on every example of its command, also where the policy would
    have chosen another, so that avoiding the hard cases gains nothing.
    """
    sampler = BalancedSampler[tuple[Decision, Options | None]](examples, seed)
    players: set[Hashable] = set()
    for player, decision in read_all(recordings, BODY in policy.inputs):
        # A policy with a memory has to follow every decision, and not only the sampled ones.
        options = _consider(policy, decision, player) if policy.remembers else None
        sampler.offer(decision.command.head, (decision, options))
        players.add(player)
    policy.forget(players)
    available = dict(sorted(sampler.offered.items()))
    require_enough(examples, len(available))

    pairs: list[tuple[str, str]] = []
    errors: dict[str, list[float]] = defaultdict(list)
    sample = tqdm(sampler.sample(), "testing", unit="example", leave=False, disable=None)
    for decision, considered in sample:
        wanted, options = decision.command, considered or _consider(policy, decision, None)
        pairs.append((wanted.head, options[0].head))
        for given in (parameters_of(option) for option in options if option.head == wanted.head):
            for name, value in parameters_of(wanted).items():
                error = given.get(name, 0.0) - value
                errors[f"{wanted.head}_{name}"].append(abs(wrap(error) if name == ANGLE else error))

    confusion = confusion_matrix(pairs, sorted({*available, *policy.commands}))
    return Evaluation(
        examples=len(pairs),
        available=available,
        f1=f1_scores(confusion),
        confusion=confusion,
        median_error={name: float(np.median(values)) for name, values in errors.items()},
        p90_error={name: float(np.percentile(values, 90)) for name, values in errors.items()},
    )


def _consider(policy: SoccerPolicy, decision: Decision, player: Hashable) -> Options:
    return policy.consider(decision.observation(), [player])[0]
