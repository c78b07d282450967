"""Fitting an imitator to lessons, by gradient descent."""

import contextlib
from collections.abc import Iterator
from dataclasses import asdict

import torch
from torch import Tensor
from torch.optim.lr_scheduler import LRScheduler, OneCycleLR, PolynomialLR
from tqdm import tqdm

from playsense.errors import UsageError
from playsense.imitation.checkpoint import Checkpoint, Shelf
from playsense.imitation.heads import Amounts
from playsense.imitation.lessons import Lessons
from playsense.imitation.network import Imitator
from playsense.imitation.settings import ImitationSettings

_BATCHES_A_DRAW = 200
_MOMENTUM, _WEIGHT_DECAY = 0.9, 5e-4  # For SGD. CaffeNet was trained with these.


@contextlib.contextmanager
def seeded(settings: ImitationSettings) -> Iterator[None]:
    """Check the settings, and make what torch does in this block repeatable, and only there.

    That takes one thread, or a sum's order would go by the number of cores. The operations are too
    small to gain from more, and on a busy machine threads mostly wait for each other.
    """
    settings.check()
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            yield
    finally:
        torch.set_num_threads(threads)


def descent(weights: list[Tensor], settings: ImitationSettings) -> LRScheduler:
    """An optimiser, inside the schedule of its learning rate."""
    rate = settings.learning_rate
    if settings.optimiser == "sgd":
        sgd = torch.optim.SGD(weights, rate, _MOMENTUM, weight_decay=_WEIGHT_DECAY, fused=True)
        return PolynomialLR(sgd, settings.updates, power=3)
    adam, steps = torch.optim.Adam(weights, fused=True), settings.updates + 1
    return OneCycleLR(adam, rate, steps, pct_start=max(0.1, 1.5 / steps))


class Learner:
    """Spends `settings.updates` on one imitator, in one sitting or in several.

    Args:
        shelf: From `resumable`, to keep a checkpoint there, and to go on from one.
    """

    def __init__(
        self, imitator: Imitator, settings: ImitationSettings, shelf: Shelf | None = None
    ) -> None:
        self.imitator, self.settings, self._shelf = imitator, settings, shelf
        self._schedule = descent([x for x in imitator.parameters() if x.requires_grad], settings)
        self._optimiser = self._schedule.optimizer
        self._checkpoint: Checkpoint | None = None

    def resume(self, lessons: Lessons, rounds: int = 0) -> None:
        """Take up the run that began with these lessons, if it was interrupted. It acts once."""
        if self._shelf and not self._checkpoint:
            identity = asdict(self.settings) | {"rounds": rounds}
            parts = self.imitator, self._schedule, lessons
            self._checkpoint = Checkpoint(self._shelf, identity, *parts)
            self._checkpoint.load()

    def study(self, lessons: Lessons, until: int) -> None:
        """Take steps of gradient descent, until so many have been taken in all."""
        self.resume(lessons)
        self.imitator.train()
        left = until - self._schedule.last_epoch
        batches = self._batches(lessons, left)
        for rows in tqdm(batches, "learning", left, unit="update", leave=False, disable=None):
            loss = self._loss(lessons, rows) + self.settings.sparsity * self._cost_of_heeding()
            self._optimiser.zero_grad()
            loss.backward()
            self._optimiser.step()
            self._schedule.step()
        self._require_finite(lessons)
        self.imitator.eval()

    def _require_finite(self, lessons: Lessons) -> None:
        learned = self._optimiser.param_groups[0]["params"]
        wrongness = lessons.notes["wrongness"][: len(lessons)]
        if not all(tensor.isfinite().all() for tensor in (wrongness, *learned)):
            raise UsageError(
                "The learning has diverged.\n"
                "Lower --learning-rate, or leave out recordings that hold absurd numbers."
            )

    def _batches(self, lessons: Lessons, count: int) -> Iterator[Tensor]:
        """Yield the rows of windows, (steps, windows).

        Windows are drawn by their steps' weights. Beyond that, half are uniform, and half go by how
        wrong the amounts still are, so that rare ones are learned. A wrong choice earns no extra
        turns: it is often the expert's own slip.
        """
        settings = self.settings
        steps = min(settings.window, len(lessons)) if settings.memory_units else 1
        windows = max(1, settings.batch_size // steps)
        for left in range(count, 0, -_BATCHES_A_DRAW):
            self._require_finite(lessons)
            if self._checkpoint:  # Between two draws, no batch is waiting.
                self._checkpoint.save_if_due()
            weight, wrongness = (
                lessons.notes[name][: len(lessons)].unfold(0, steps, 1).mean(dim=1)
                for name in ("weight", "wrongness")
            )
            chances = weight * (wrongness + wrongness.mean())
            drawn = torch.multinomial(chances, _BATCHES_A_DRAW * windows, replacement=True)
            for starts in drawn.split(windows)[:left]:
                yield starts + torch.arange(steps)[:, None]

    def _loss(self, lessons: Lessons, windows: Tensor) -> Tensor:
        notes, rows = lessons.notes, windows.flatten()
        features = {name: table.index_select(0, rows) for name, table in lessons.features.items()}
        before = notes["memory"][(windows[0] - 1).clamp(min=0)]
        scores, memories = self.imitator.unroll(features, notes["is_first"][windows], before)

        weights = notes["weight"][windows]
        weights = (weights / weights.mean(dim=0)).flatten()  # The draw has seen to the rest.
        total, wrongness = torch.zeros(()), torch.zeros(len(rows))
        for name, head in self.imitator.heads.items():
            each = head.losses(scores[name], lessons.targets[name][rows]).reshape(len(rows), -1)
            each = each.sum(dim=1)
            total = total + head.weight * (each * weights).mean()
            if isinstance(head, Amounts) and head.reads is None:
                wrongness += each.detach()
        notes["memory"][rows] = memories.detach()
        notes["wrongness"][rows] = wrongness.clamp(1e-6, 1.0)
        return total

    def _cost_of_heeding(self) -> Tensor:
        """A concave group lasso: it cuts off groups that help a little, and spares the rest."""
        return (self.imitator.reliance() + 0.01).sqrt().sum()
