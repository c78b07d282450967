"""The experiment from start to end. Each stage is a list of runs that read the last one's files."""

import functools
import itertools
import os
import time
import timeit
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from onnx_policy import Policy
from onnx_policy.tensors import zeros
from playsense.experiments.observation.plan import EXPERT, MODELS, Plan
from playsense.experiments.observation.runs import FEATURES, RECORDING, Look, Play, Record
from playsense.experiments.observation.split import Files, Split
from playsense.experiments.observation.study import Study
from playsense.experiments.run import Run
from playsense.experiments.runner import announce, carry_out, finished_among
from playsense.experiments.settings import Workplace

PLAYERS = (*MODELS, EXPERT)

_TIMINGS = 5  # Of each policy, a fifth of a second or more each.


class Findings(NamedTuple):
    """What was measured."""

    recordings: tuple[Files, Files] | None  # As given.
    sets: dict[str, Any]  # The size of "training" and of "test", and their distinct examples.
    f1: list[dict[str, dict[str, float]]]  # At the largest size: by seed, model and command.
    curve: dict[str, list[float]]  # The first seed's overall F1, by model and size.
    goals: dict[str, dict[str, int]]  # By model, and for the expert.
    policies: dict[str, Path]  # The first seed's, by model.
    milliseconds: dict[str, float]  # For one decision, by model.


def conduct(
    plan: Plan, recordings: tuple[Files, Files] | None, weights: Path, where: Workplace
) -> Findings:
    """Say how long it will take, and do the runs that are not finished.

    Args:
        recordings: To learn from, and to test on. Without them it records its own.
        weights: ResNet-18's. They travel with the runs, so a cluster downloads nothing.
    """
    stages = functools.partial(_stages, plan, recordings, weights, where)
    announce(list(itertools.chain.from_iterable(stages())), where)
    *_, (look,), studies, games = (carry_out(runs, where) for runs in stages())
    policies = {model: studies[0].folder / f"{model}.onnx" for model in MODELS}
    return Findings(
        recordings=recordings,
        sets=look.result,
        f1=[study.result["f1"][-1] for study in studies],
        curve={model: [f1[model]["macro"] for f1 in studies[0].result["f1"]] for model in MODELS},
        goals={name: game.result for name, game in zip(PLAYERS, games, strict=True)},
        policies=policies,
        milliseconds={model: _milliseconds(path) for model, path in policies.items()},
    )


def _stages(
    plan: Plan, recordings: tuple[Files, Files] | None, weights: Path, where: Workplace
) -> Iterator[Sequence[Run]]:
    def file_of(run: Run, name: str) -> Path:
        """Until the run is finished it is an empty file, which will do for estimating a time."""
        return next((done.folder / name for done in finished_among([run], where)), Path(os.devnull))

    if recordings is None:
        matches = [
            Record(seed=plan.seed, number=number + 1, half_cycles=plan.recorded_half_cycles)
            for number in range(plan.training_matches + plan.test_matches)
        ]
        yield matches
        files = tuple(file_of(match, RECORDING) for match in matches)
        recordings = files[: plan.training_matches], files[plan.training_matches :]

    split = Split(*recordings, plan.course.sizes[-1], plan.test_examples, plan.seed)
    look = Look(seed=plan.seed, split=split, weights=weights)
    yield [look]

    study = functools.partial(Study, split=split, weights=weights, features=file_of(look, FEATURES))
    first = study(seed=plan.seed, course=plan.course, exports=True)
    brief = replace(plan.course, sizes=plan.course.sizes[-1:])
    others = (study(seed=plan.seed + n, course=brief, exports=False) for n in range(1, plan.seeds))
    yield [first, *others]

    policies = {model: file_of(first, f"{model}.onnx") for model in MODELS}
    play = functools.partial(
        Play, seed=plan.seed, players=plan.players, half_cycles=plan.half_cycles
    )
    yield [play(model=name, policy=policies.get(name)) for name in PLAYERS]


def _milliseconds(path: Path) -> float:
    """Processor time, taken here for every policy: a cluster's machines may differ."""
    policy = Policy(path, "cpu")
    # By the clock, a busy machine would interrupt the slow policies and spare the quick one.
    timer = timeit.Timer(
        functools.partial(policy, zeros(policy.inputs, 1)), timer=time.process_time
    )
    timings = (timer.autorange() for _ in range(_TIMINGS))
    return 1000 * median(seconds / calls for calls, seconds in timings)
