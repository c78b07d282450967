"""From recordings, or an expert that can be asked, to a policy file."""

import functools
import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from onnx_policy.exporter import export
from playsense.errors import UsageError
from playsense.imitation.checkpoint import Shelf, resumable
from playsense.imitation.commander import Commander
from playsense.imitation.commands import learn
from playsense.imitation.settings import ImitationSettings
from playsense.soccer.examples import ANGLE, Sample, draw_sample
from playsense.soccer.practice import practise
from playsense.soccer.reading import Paths
from playsense.soccer.recording import record_match
from playsense.soccer.settings import MatchSettings, PracticeSettings
from robocup_bridge.decisions import Decision
from robocup_bridge.experts import expert
from robocup_bridge.pictures.views import VIEW_NAMES, Image
from robocup_bridge.policy import soccer_metadata
from robocup_bridge.repertoire import BODY_SLOT, output_prefix, parameters_of
from robocup_bridge.traffic import EVERYBODY, Cast

_PARITY_EXAMPLES = 16
_NO_PRACTICE = PracticeSettings()
_FIRST_MATCH = 1000  # Cycles in a half of the match that is watched when no recording is given.


class _Example(NamedTuple):
    """A decision as the learner gets it: pictures and numbers, and labels with their numbers."""

    decision: Decision
    sample: Sample
    slots: Mapping[str, str]  # By the prefix of their outputs.

    def order(self, slot: str) -> tuple[int, list[float]]:
        slot = self.slots[slot]
        label = self.sample.label(self.decision, slot)
        given = parameters_of(self.decision.commands.get(slot))
        # The server too takes a missing parameter for 0.
        return label, [given.get(x, 0.0) for x in self.sample.repertoire[slot][label].parameters]

    @property
    def view(self) -> object:
        return self.decision.see if self.decision.recollection is None else self.decision

    def images(self) -> Mapping[str, Image]:
        return self.decision.images()

    def numbers(self) -> Mapping[str, NDArray[np.float32]]:
        return self.decision.numbers()


def train(
    recordings: Paths,
    out: str | os.PathLike[str],
    examples: int,
    settings: ImitationSettings,
    inputs: Sequence[str] = VIEW_NAMES,
    cast: Cast = EVERYBODY,
    practice: PracticeSettings = _NO_PRACTICE,
) -> Sample:
    """Learn from a sample of the recordings and from practice, write the policy, return the sample.

    If it is interrupted, the same call goes on from a checkpoint beside `out`.

    Args:
        inputs: The policy's: the views, perhaps with the body, or else `RECOLLECTED`.
    """
    recordings, teacher = list(recordings), practice.expert
    with tempfile.TemporaryDirectory() as folder:
        if teacher and not recordings:
            match = MatchSettings(seed=settings.seed, half_cycles=_FIRST_MATCH)
            record_match(teacher, None, Path(folder, "match.jsonl.gz"), match, number=0)
            recordings = [folder]
        in_runs = settings.memory_units > 0
        sample = draw_sample(recordings, examples, settings.seed, inputs, cast, in_runs=in_runs)
    names = [form.name for forms in sample.repertoire.values() for form in forms]
    if teacher and (sample.habits, names) != (expert(teacher, 1).habits, ["dash", "kick", "turn"]):
        raise UsageError(
            f"The sampled decisions lack the view, rate or commands of the expert {teacher}.\n"
            f"Raise --examples, or record it with: playsense soccer record --expert {teacher}"
        )
    training = asdict(settings) | (asdict(practice) if teacher else {})
    with resumable(out, **training) as shelf:
        student = teach(sample, settings, practice, shelf)
        write(student, sample, out, training, student.imitator.first_state())
    return sample


def teach(
    sample: Sample,
    settings: ImitationSettings,
    practice: PracticeSettings = _NO_PRACTICE,
    shelf: Shelf | None = None,
) -> Commander:
    slots = {output_prefix(slot): slot for slot in sample.repertoire}
    runs = [[_Example(decision, sample, slots) for decision in run] for run in sample.runs]
    angles = [
        (output_prefix(slot), row, form.parameters.index(ANGLE))
        for slot, forms in sample.repertoire.items()
        for row, form in enumerate(forms)
        if ANGLE in form.parameters
    ]
    if practice.expert:
        play = functools.partial(practise, practice, sample.repertoire[BODY_SLOT], settings.seed)
        return learn(runs, settings, angles, play, practice.rounds, practice.decisions, shelf=shelf)
    centred = sample.runs[0][0].recollection is not None
    return learn(runs, settings, angles, centred=centred, shelf=shelf)


def write(
    student: nn.Module,
    sample: Sample,
    out: str | os.PathLike[str],
    training: Mapping[str, Any],
    state: Mapping[str, Tensor] | None = None,
) -> None:
    """Export a student of this sample. `training` is what to note of how it was taught."""
    decisions = sample.decisions
    shown = [
        each.observation() for each in decisions[:: max(1, len(decisions) // _PARITY_EXAMPLES)]
    ]
    batch = {name: np.concatenate([each[name] for each in shown]) for name in shown[0]}
    notes = {"examples": len(decisions), "available": sample.available, **training}
    metadata = {**soccer_metadata(sample.repertoire, sample.habits), "training": notes}
    export(student, batch, out, metadata, state=state)
