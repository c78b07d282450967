"""The recipe of Floyd, Turner and Aha (2017), from any recordings to a policy file."""

import os
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import torch
from tqdm import tqdm

from playsense.imitation.checkpoint import Shelf, resumable
from playsense.imitation.network import Imitator, Tensors
from playsense.imitation.resnet import WEIGHTS, ResNet18, fetch_weights
from playsense.imitation.settings import ImitationSettings
from playsense.imitation.two_networks import FrozenFeatures, MostConfident, learn_choosers
from playsense.soccer.examples import Sample, draw_sample
from playsense.soccer.reading import Paths
from playsense.soccer.training import teach, write
from robocup_bridge.traffic import EVERYBODY, Cast

_PARITY_EXAMPLES = 2  # Each goes through the ResNets several times.


def train_as_paper(
    recordings: Paths,
    out: str | os.PathLike[str],
    examples: int,
    settings: ImitationSettings,
    cast: Cast = EVERYBODY,
) -> Sample:
    """Learn from a sample of the recordings, write the policy, and return the sample.

    `settings` are those of the two networks that choose the body command, such as `PAPER`.
    """
    frozen = FrozenFeatures(ResNet18.load(fetch_weights()))
    sample = draw_sample(recordings, examples, settings.seed, cast=cast)
    ours = ImitationSettings(
        seed=settings.seed, updates=min(settings.updates, ImitationSettings.updates)
    )
    with resumable(out) as shelf:
        choosers = teach_choosers(frozen, sample, settings, shelf)
        model = MostConfident(choosers.values(), teach(sample, ours, shelf=shelf))
        write_as_paper(model, sample, out, asdict(settings))
    return sample


def look(frozen: FrozenFeatures, sample: Sample) -> Tensors:
    """The features of each decision, by view."""
    decisions = tqdm(sample.decisions, "looking", unit="example", leave=False, disable=None)
    return frozen.look(decision.views() for decision in decisions)


def teach_choosers(
    frozen: FrozenFeatures, sample: Sample, settings: ImitationSettings, shelf: Shelf | None = None
) -> dict[str, Imitator]:
    """A network for each view, which chooses among the sample's body commands."""
    labels = torch.tensor(list(map(sample.label, sample.decisions)))
    return learn_choosers(frozen.backbone, look(frozen, sample), labels, settings, shelf)


def write_as_paper(
    model: MostConfident, sample: Sample, out: str | os.PathLike[str], training: Mapping[str, Any]
) -> None:
    """Export a model of this sample. `training` is what to note of how it was taught."""
    notes = {
        "examples": len(sample.decisions),
        "frozen": f"{WEIGHTS} (Apache-2.0), in the place of CaffeNet",
        "views": [view for chooser in model.choosers for view in chooser.senses],
    }
    write(
        model,
        sample._replace(runs=[sample.decisions[:_PARITY_EXAMPLES]]),
        out,
        {**notes, **training},
    )
