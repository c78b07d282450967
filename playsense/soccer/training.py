"""From recordings to a policy file."""

import os
from collections.abc import Iterable
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from onnx_policy.exporter import export
from playsense.imitation.commands import learn
from playsense.imitation.settings import ImitationSettings
from playsense.soccer.examples import Paths, Sample, draw_sample, parameters_of
from robocup_bridge import render_views
from robocup_bridge.decisions import Decision
from robocup_bridge.policy import soccer_metadata
from robocup_bridge.views import VIEW_NAMES, Image

_PARITY_EXAMPLES = 16


class _Example(NamedTuple):
    """A decision as the learner gets it: two pictures, a number and some more numbers."""

    decision: Decision
    label: int
    parameters: list[float]

    def images(self) -> dict[str, Image]:
        views = render_views(self.decision.see, self.decision.side, self.decision.team)
        return dict(zip(VIEW_NAMES, views, strict=True))


def train(
    recordings: Paths, out: str | os.PathLike[str], examples: int, settings: ImitationSettings
) -> Sample:
    """Learn from a balanced sample of the recordings, write the policy, and return the sample."""
    sample = draw_sample(recordings, examples, settings.seed)
    commands = _commands_in(sample.decisions)
    lessons = [_as_example(decision, commands) for decision in sample.decisions]
    imitator = learn(lessons, settings)

    shown = [lesson.images() for lesson in lessons[:: max(1, examples // _PARITY_EXAMPLES)]]
    batch = {name: np.stack([images[name] for images in shown]) for name in VIEW_NAMES}
    training = {"examples": examples, "available": sample.available, **asdict(settings)}
    metadata = {**soccer_metadata(commands, sample.habits), "training": training}
    export(imitator, batch, out, metadata, state=imitator.first_state())
    return sample


def _commands_in(decisions: Iterable[Decision]) -> dict[str, list[str]]:
    """Each command that occurs, with the names of all the parameters that it is ever given."""
    commands: dict[str, list[str]] = {}
    for decision in decisions:
        name, parameters = decision.command.head, list(parameters_of(decision.command))
        commands[name] = max(commands.get(name, []), parameters, key=len)
    return commands


def _as_example(decision: Decision, commands: dict[str, list[str]]) -> _Example:
    name, given = decision.command.head, parameters_of(decision.command)
    parameters = [given.get(parameter, 0.0) for parameter in commands[name]]  # As the server does.
    return _Example(decision, list(commands).index(name), parameters)
