"""The run that trains the paper's networks and ours on the same examples, and tests them."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from playsense.experiments.observation.plan import NETWORKS, OURS, Course
from playsense.experiments.observation.split import Split, subset
from playsense.experiments.run import Run
from playsense.imitation.checkpoint import Shelf, resumable
from playsense.imitation.resnet import ResNet18
from playsense.imitation.scores import confusion_matrix, f1_scores
from playsense.imitation.two_networks import CHOICE, FrozenFeatures, MostConfident
from playsense.soccer.examples import Sample
from playsense.soccer.paper import look, teach_choosers, write_as_paper
from playsense.soccer.training import teach, write
from robocup_bridge.repertoire import BODY_SLOT

_PAPER_SECONDS, _OUR_SECONDS = 0.002, 0.005  # For an update.
_OTHER_SECONDS = 20  # For reading, testing and exporting.


@dataclass(frozen=True, kw_only=True)
class Study(Run):
    """One seed at each number of examples. The seed also picks the examples of a smaller set.

    With `exports` it leaves the policies of the last size, each as MODEL.onnx.
    """

    split: Split
    weights: Path
    features: Path
    course: Course
    exports: bool

    @property
    def name(self) -> str:
        return f"study-seed{self.seed}"

    @property
    def expected_seconds(self) -> float:
        learning = (
            self.course.paper.updates * _PAPER_SECONDS + self.course.ours.updates * _OUR_SECONDS
        )
        return len(self.course.sizes) * learning + _OTHER_SECONDS

    def perform(self, folder: Path) -> dict[str, Any]:
        with resumable(folder / "study") as shelf:
            return self._study(folder, shelf)

    def _study(self, folder: Path, shelf: Shelf) -> dict[str, Any]:
        whole, test = self.split.draw()
        frozen = FrozenFeatures(ResNet18.load(self.weights), load_file(self.features))
        features = look(frozen, test)
        paper, ours = (
            replace(each, seed=self.seed) for each in (self.course.paper, self.course.ours)
        )

        scores = []
        for size in self.course.sizes:
            sample = subset(whole, size, self.seed)
            choosers = teach_choosers(frozen, sample, paper, shelf)
            student = teach(sample, ours, shelf=shelf)
            models = {
                name: MostConfident([choosers[view] for view in views], student)
                for name, views in NETWORKS.items()
            }
            confidences = {name: model.confidences(features) for name, model in models.items()}
            confidences[OURS] = _confidences(student, test)
            scores.append({name: _f1(each, sample, test) for name, each in confidences.items()})

        if self.exports:
            note = {"note": self.course.label} if self.course.label else {}
            write(student, sample, folder / f"{OURS}.onnx", asdict(ours) | note)
            for name, model in models.items():
                write_as_paper(model, sample, folder / f"{name}.onnx", asdict(paper) | note)
        return {"f1": scores}


@torch.no_grad()
def _confidences(student: torch.nn.Module, test: Sample) -> torch.Tensor:
    seen = (decision.observation().items() for decision in test.decisions)
    return torch.cat(
        [student(**{n: torch.from_numpy(x) for n, x in each})[CHOICE] for each in seen]
    )


def _f1(confidences: torch.Tensor, training: Sample, test: Sample) -> dict[str, float]:
    names = [form.name for form in training.repertoire[BODY_SLOT]]
    chosen = [names[column] for column in confidences.argmax(dim=1).tolist()]
    pairs = list(zip((decision.name for decision in test.decisions), chosen, strict=True))
    return f1_scores(confusion_matrix(pairs))
