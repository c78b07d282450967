"""An interrupted training ends with the weights of one that never was."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from playsense.errors import UsageError
from playsense.imitation.checkpoint import resumable
from playsense.imitation.dagger import dagger
from playsense.imitation.heads import Amounts
from playsense.imitation.learner import Learner, seeded
from playsense.imitation.lessons import Episode, Lessons
from playsense.imitation.network import Imitator
from playsense.imitation.senses import Sense
from playsense.imitation.settings import ImitationSettings

STORED = Path(__file__).parents[2] / "data" / "formats" / "imitation"
SMALL = ImitationSettings(updates=24, batch_size=8, hidden_units=4, memory_units=2, window=2)


@pytest.fixture(autouse=True)
def _saving_often(monkeypatch):
    monkeypatch.setattr("playsense.imitation.checkpoint.SAVE_EVERY_S", 0)
    monkeypatch.setattr("playsense.imitation.learner._BATCHES_A_DRAW", 5)


def train(out, settings=SMALL, rounds=0, stop_after=None, slope=1, spread=1, **recipe):
    """Return the weights, and how many updates this call took."""
    updates = []

    def count(module, *_):
        if len(updates) == stop_after:
            raise KeyboardInterrupt
        updates.extend([None] * module.training)

    def collect(number, teacher_share):
        places = imitator(place=torch.rand(9, 1))["push"].detach() + torch.rand(9, 1)
        return [Episode({"place": places}, {"push": -places})]

    with resumable(out, **recipe) as shelf, seeded(settings):
        places, sense = torch.arange(8.0)[:, None], Sense(["place"], None, torch.nn.BatchNorm1d(1))
        imitator = Imitator(
            {"place": sense}, {"push": Amounts([0], [spread])}, {"place": places}, settings
        )
        imitator.first.register_forward_hook(count)
        learner, lessons = Learner(imitator, settings, shelf), Lessons(settings.memory_units)
        lessons.add(Episode({"place": places}, {"push": slope * places}))
        if rounds:
            dagger(learner, lessons, collect, rounds)
        else:
            learner.study(lessons, settings.updates)
    return torch.cat([x.flatten() for x in imitator.state_dict().values()]).tolist(), len(updates)


def interrupt(out, **options):
    with pytest.raises(KeyboardInterrupt):
        train(out, **options)


@pytest.mark.parametrize("optimiser", ["adam", "sgd"])
@pytest.mark.parametrize("rounds", [0, 3])
def test_it_goes_on_to_the_same_weights_and_clears_up(tmp_path, optimiser, rounds):
    run = {"settings": replace(SMALL, optimiser=optimiser), "rounds": rounds}
    whole, _ = train(tmp_path / "a", **run)
    for _ in range(2):
        interrupt(tmp_path / "a", stop_after=7, **run)
    resumed, updates = train(tmp_path / "a", **run)
    assert resumed == whole
    assert updates <= 20
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "other", [{"settings": replace(SMALL, seed=1)}, {"slope": 2}, {"rounds": 2}, {"teacher": "b"}]
)
def test_another_run_neither_takes_up_a_checkpoint_nor_spoils_it(tmp_path, other):
    interrupt(tmp_path / "a", stop_after=22)
    interrupt(tmp_path / "a", stop_after=12, **other)  # So it did not start from update 20.
    assert train(tmp_path / "a")[1] == 4


@pytest.mark.parametrize("name", ["run-" + "?" * 16, "*-round2"])
def test_a_damaged_checkpoint_is_named(tmp_path, name):
    interrupt(tmp_path / "a", stop_after=20, rounds=3)
    (file,) = tmp_path.glob(f"a.checkpoint/{name}.safetensors")
    file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(UsageError, match=f"{file.name} is damaged.*Delete"):
        train(tmp_path / "a", rounds=3)


@pytest.mark.parametrize("updates", [1, 24])
def test_a_run_that_diverges_says_so(tmp_path, updates):
    with pytest.raises(UsageError, match="diverged"):
        train(tmp_path / "a", replace(SMALL, updates=updates), spread=float("inf"))


def test_a_stored_checkpoint_is_still_taken_up(tmp_path):
    shutil.copytree(STORED / "a.checkpoint", tmp_path / "a.checkpoint")
    weights, updates = train(tmp_path / "a", rounds=2)
    assert updates == 6
    assert weights == pytest.approx(json.loads((STORED / "weights.json").read_text()), abs=1e-5)


def test_a_full_disk_is_explained_and_spares_the_last_checkpoint(tmp_path, full_disk):
    interrupt(tmp_path / "a", stop_after=22)
    with full_disk(1000), pytest.raises(UsageError, match="Make room"):
        train(tmp_path / "a")
    assert train(tmp_path / "a")[1] == 4
