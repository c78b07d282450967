"""From recordings, or an expert that can be asked, to a policy file."""

import functools
import os
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from onnx_policy.exporter import export
from playsense.errors import UsageError
from playsense.imitation.commands import learn
from playsense.imitation.settings import ImitationSettings
from playsense.soccer.examples import ANGLE, Paths, Sample, draw_sample, parameters_of
from playsense.soccer.practice import practise
from playsense.soccer.recording import record_match
from playsense.soccer.settings import MatchSettings, PracticeSettings
from robocup_bridge.decisions import Decision
from robocup_bridge.experts import expert
from robocup_bridge.policy import soccer_metadata
from robocup_bridge.views import Image

_PARITY_EXAMPLES = 16
_NO_PRACTICE = PracticeSettings()
_FIRST_MATCH = 1000  # Cycles in a half of the match that is watched when no recording is given.


class _Example(NamedTuple):
    """A decision as the learner gets it: two pictures, a number and some more numbers."""

    decision: Decision
    label: int
    parameters: list[float]

    @property
    def view(self) -> object:
        return self.decision.see

    def images(self) -> Mapping[str, Image]:
        return self.decision.images()

    def numbers(self) -> Mapping[str, NDArray[np.float32]]:
        return self.decision.numbers()


def train(
    recordings: Paths,
    out: str | os.PathLike[str],
    examples: int,
    settings: ImitationSettings,
    body: bool = False,
    practice: PracticeSettings = _NO_PRACTICE,
) -> Sample:
    """Learn from a sample of the recordings and from practice, write the policy, return the sample.

    Args:
        body: Whether the policy also gets what a player senses of itself.
    """
    recordings, teacher = list(recordings), practice.expert
    with tempfile.TemporaryDirectory() as folder:
        if teacher and not recordings:
            match = MatchSettings(seed=settings.seed, half_cycles=_FIRST_MATCH)
            record_match(teacher, None, Path(folder, "match.jsonl.gz"), match, number=0)
            recordings = [folder]
        in_runs = settings.memory_units > 0
        sample = draw_sample(recordings, examples, settings.seed, body=body, in_runs=in_runs)
    commands = _commands_in(sample.decisions)
    if teacher and (sample.habits != expert(teacher, 1).habits or len(commands) < 3):
        raise UsageError(
            f"The sampled decisions lack the view, rate or commands of the expert {teacher}.\n"
            f"Raise --examples, or record it with: playsense soccer record --expert {teacher}"
        )

    runs = [[_as_example(decision, commands) for decision in run] for run in sample.runs]
    angles = [
        (row, names.index(ANGLE)) for row, names in enumerate(commands.values()) if ANGLE in names
    ]
    if teacher:
        play = functools.partial(practise, practice, commands, settings.seed)
        student = learn(runs, settings, angles, play, practice.rounds, practice.decisions)
    else:
        student = learn(runs, settings, angles)

    decisions = sample.decisions
    shown = [
        each.observation() for each in decisions[:: max(1, len(decisions) // _PARITY_EXAMPLES)]
    ]
    batch = {name: np.concatenate([each[name] for each in shown]) for name in shown[0]}
    training = {"examples": len(decisions), "available": sample.available, **asdict(settings)}
    training |= asdict(practice) if teacher else {}
    metadata = {**soccer_metadata(commands, sample.habits), "training": training}
    export(student, batch, out, metadata, state=student.imitator.first_state())
    return sample


def _commands_in(decisions: Iterable[Decision]) -> dict[str, list[str]]:
    """Each command that occurs, with the names of all the parameters that it is ever given."""
    commands: dict[str, list[str]] = {}
    for decision in decisions:
        name, parameters = decision.command.head, list(parameters_of(decision.command))
        commands[name] = max(commands.get(name, []), parameters, key=len)
    return dict(sorted(commands.items()))


def _as_example(decision: Decision, commands: dict[str, list[str]]) -> _Example:
    name, given = decision.command.head, parameters_of(decision.command)
    parameters = [given.get(parameter, 0.0) for parameter in commands[name]]  # As the server does.
    return _Example(decision, list(commands).index(name), parameters)
