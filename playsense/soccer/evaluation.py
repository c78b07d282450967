"""Judging a policy against what an expert did in recordings and logs."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from playsense.imitation.sampling import BalancedSampler
from playsense.imitation.scores import confusion_matrix, f1_scores
from playsense.soccer.census import Census
from playsense.soccer.examples import ANGLE, require_enough
from playsense.soccer.reading import Paths, read_all
from robocup_bridge import SoccerPolicy
from robocup_bridge.decisions import Decision
from robocup_bridge.game.vectors import wrap
from robocup_bridge.policy import Options
from robocup_bridge.protocol.commands import Command
from robocup_bridge.repertoire import BODY_SLOT, Form, parameters_of
from robocup_bridge.traffic import EVERYBODY, Cast

Confusion = Mapping[str, Mapping[str, int]]


class Evaluation(NamedTuple):
    """Each F1 is by command, and "macro". The majority guess is always the expert's commonest."""

    examples: int
    teams: list[str]
    available: dict[str, int]  # How many of each body command the recordings hold.
    f1: dict[str, float]
    majority_f1: dict[str, float]
    natural_f1: dict[str, float]  # With each command as common as it is in the recordings.
    natural_majority_f1: dict[str, float]
    side_f1: dict[str, dict[str, float]]  # By side command, then by its form.
    side_majority_f1: dict[str, dict[str, float]]
    confusion: dict[str, dict[str, int]]  # By the expert's command, then the policy's.
    median_error: dict[str, float]  # By command and parameter, as "kick_direction".
    p90_error: dict[str, float]


def evaluate(
    policy: SoccerPolicy, recordings: Paths, examples: int, seed: int, cast: Cast = EVERYBODY
) -> Evaluation:
    """Score a policy on a sample with as many of each body command.

    A parameter's error is measured on every example of its command, also where the policy would
    have chosen another, so that avoiding the hard cases gains nothing.
    """
    sampler = BalancedSampler[tuple[Decision, dict[str, Options] | None]](examples, seed)
    players: set[Hashable] = set()
    census = Census()
    for player, decision in read_all(recordings, policy.inputs, cast):
        # A policy with a memory has to follow every decision, and not only the sampled ones.
        slots = _consider(policy, decision, player) if policy.remembers else None
        sampler.offer(decision.name, (decision, slots))
        players.add(player)
        census.count(decision)
    policy.forget(players)
    census.require_one_kind()
    available = dict(sorted(sampler.offered.items()))
    require_enough(examples, len(available))

    pairs: dict[str, list[tuple[str, str]]] = defaultdict(list)
    errors: dict[str, list[float]] = defaultdict(list)
    sample = tqdm(sampler.sample(), "testing", unit="example", leave=False, disable=None)
    for decision, considered in sample:
        for slot, options in (considered or _consider(policy, decision, None)).items():
            wanted = decision.commands.get(slot)
            pairs[slot].append(
                (_kind(wanted, slot), _kind(options.best(decision.forbidden()), slot))
            )
            for name, error in _errors(wanted, options).items():
                errors[name].append(error)

    known = [form.name for form in policy.repertoire[BODY_SLOT]]
    confusion = confusion_matrix(pairs.pop(BODY_SLOT), [*available, *known])
    sides = {slot: confusion_matrix(each) for slot, each in pairs.items()}
    natural = _as_common_as(available, confusion)
    return Evaluation(
        examples=examples,
        teams=census.teams,
        available=available,
        f1=f1_scores(confusion),
        majority_f1=f1_scores(_guessing(_commonest(natural), confusion)),
        natural_f1=f1_scores(natural),
        natural_majority_f1=f1_scores(_guessing(_commonest(natural), natural)),
        side_f1={slot: f1_scores(each) for slot, each in sides.items()},
        side_majority_f1={s: f1_scores(_guessing(_commonest(x), x)) for s, x in sides.items()},
        confusion=confusion,
        median_error={name: float(np.median(values)) for name, values in errors.items()},
        p90_error={name: float(np.percentile(values, 90)) for name, values in errors.items()},
    )


def _consider(policy: SoccerPolicy, decision: Decision, player: Hashable) -> dict[str, Options]:
    return policy.consider(decision.observation(), [player])[0]


def _kind(command: Command | None, slot: str) -> str:
    """A body command counts by its name. A side command counts by its first word, if it has one."""
    form = Form.of(command)
    return form.words[0][1] if form.words and slot != BODY_SLOT else form.name


def _errors(wanted: Command | None, options: Options) -> dict[str, float]:
    if not wanted or not (given := options.best(only=wanted.head)):
        return {}
    errors = {}
    for name, value in parameters_of(wanted).items():
        error = parameters_of(given).get(name, 0.0) - value
        errors[f"{wanted.head}_{name}"] = abs(wrap(error) if name == ANGLE else error)
    return errors


def _as_common_as(counts: Mapping[str, int], confusion: Confusion) -> Confusion:
    return {
        wanted: {
            chosen: round(count * counts.get(wanted, 0) / max(1, sum(row.values())))
            for chosen, count in row.items()
        }
        for wanted, row in confusion.items()
    }


def _commonest(confusion: Confusion) -> str:
    return max(confusion, key=lambda wanted: sum(confusion[wanted].values()))


def _guessing(guess: str, confusion: Confusion) -> Confusion:
    return {
        wanted: dict.fromkeys(row, 0) | {guess: sum(row.values())}
        for wanted, row in confusion.items()
    }
