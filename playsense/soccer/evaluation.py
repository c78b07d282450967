"""Judging a policy against what an expert did in recordings."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from playsense.imitation.scores import confusion_matrix, f1_scores
from playsense.soccer.examples import Paths, draw_sample, parameters_of
from robocup_bridge import SoccerPolicy, render_views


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
    sample = draw_sample(recordings, examples, seed)
    pairs: list[tuple[str, str]] = []
    errors: dict[str, list[float]] = defaultdict(list)
    for decision in tqdm(sample.decisions, "testing", unit="example", leave=False, disable=None):
        wanted = decision.command
        options = policy.consider(*render_views(decision.see, decision.side, decision.team))
        pairs.append((wanted.head, options[0].head))
        for given in (parameters_of(option) for option in options if option.head == wanted.head):
            for name, value in parameters_of(wanted).items():
                errors[f"{wanted.head}_{name}"].append(abs(given.get(name, 0.0) - value))

    confusion = confusion_matrix(pairs, sorted({*sample.available, *policy.commands}))
    return Evaluation(
        examples=len(pairs),
        available=sample.available,
        f1=f1_scores(confusion),
        confusion=confusion,
        median_error={name: float(np.median(values)) for name, values in errors.items()},
        p90_error={name: float(np.percentile(values, 90)) for name, values in errors.items()},
    )
