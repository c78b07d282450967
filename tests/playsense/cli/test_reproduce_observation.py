"""`reproduce observation` and `soccer train --preset paper`, with a toy in ResNet-18's place."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from playsense.experiments import processes
from playsense.experiments.observation.plan import MODELS, QUICK
from playsense.experiments.observation.split import divide
from playsense.imitation.resnet import ResNet18

EXTRACTS = Path(__file__).parents[2] / "data" / "robocup" / "krislet"
SEEN, UNSEEN = EXTRACTS / "match2.jsonl.gz", EXTRACTS / "match5.jsonl.gz"


class Whiteness(torch.nn.Module):
    """How white the whitest pixel of the middle is, which tells whether the ball is near."""

    def forward(self, images):
        rim = images.shape[1] * 3 // 8
        middle = images[:, rim:-rim, rim:-rim].float()
        return middle.amin(dim=3).amax(dim=(1, 2))[:, None] / 64


@pytest.fixture
def performed(monkeypatch, tmp_path):
    """The names of the runs that get done. They stay in this process, where the toy is."""
    names = []

    def here(slots, jobs):
        for slot in slots:
            processes._work(slot)
            names.append(slot.run.name)
            yield slot

    (weights := tmp_path / "weights").write_text("toy")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: weights)
    monkeypatch.setattr(ResNet18, "load", lambda _: Whiteness())
    monkeypatch.setattr("playsense.experiments.runner.in_processes", here)
    monkeypatch.setattr("playsense.experiments.observation.stages._TIMINGS", 1)
    tiny = replace(QUICK, course=replace(QUICK.course, ours=replace(QUICK.course.ours, updates=60)))
    monkeypatch.setattr("playsense.cli.reproduce.observation.QUICK", tiny)
    return names


def test_a_smoke_run_records_learns_plays_and_is_not_done_twice(cli, performed):
    command = "reproduce observation --quick --out out --seeds 1"
    text = cli.text(command)
    assert text.startswith("Smoke run")
    assert "CaffeNet" in text
    assert Path("out/smoke-table.md").read_text().startswith("Smoke run")
    assert Path("out/smoke-curve.png").read_bytes().startswith(b"\x89PNG")
    first = json.loads(Path("out/smoke-results.json").read_text())
    assert first["smoke_run"]
    assert first["recordings"] is None
    assert (first["training"]["examples"], first["test"]["examples"]) == (45, 30)
    assert first["curve"]["examples"] == [9, 45]
    assert first["curve"]["f1"]["full"][1] == first["f1"]["full"]["macro"]["mean"]
    assert first["play"]["goals"].keys() == {*MODELS, "krislet"}

    # The table is of the very files that a user gets.
    (test,) = Path("out/runs").glob("match2-*/*.jsonl.gz")
    for model, policy in first["policies"].items():
        f1 = cli.json(f"soccer eval {policy} {test} --examples 30")["f1"]
        assert f1 == pytest.approx({name: x["mean"] for name, x in first["f1"][model].items()})
        assert "Smoke run" in cli.text(f"policy inspect {policy}")

    performed.clear()
    second = cli.json(command.replace("--seeds 1", "--seeds 2"))
    assert performed == ["study-seed1"]
    assert second["f1"]["ours"]["macro"]["by_seed"][0] == first["f1"]["ours"]["macro"]["mean"]


def test_the_papers_recipe_learns_from_any_recordings(cli, performed):
    options = "--preset paper --examples 60 --updates 200 --out paper.onnx"
    assert "--body" in cli.refusal(f"soccer train {SEEN} {options} --body")
    assert cli.json(f"soccer train {SEEN} {options}")["examples"] == 60
    assert cli.json(f"soccer eval paper.onnx {UNSEEN} --examples 60")["f1"]["kick"] > 0.6
    assert "sgd" in cli.text("policy inspect paper.onnx")


def test_whole_folders_are_held_out(tmp_path):
    files = [tmp_path / f"match{n}" / f"{side}.jsonl" for n in range(5, 11) for side in "lr"]
    for file in files:
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps({"ms": 0, "who": str(file), "dir": "send", "text": "(bye)"}))
    assert divide([tmp_path], []) == (tuple(files[:10]), tuple(files[10:]))
    assert divide(files[2:3], files[:1]) == (tuple(files[2:3]), tuple(files[:1]))


def test_a_split_that_could_test_on_what_was_learned_is_refused(cli):
    shutil.copy(SEEN, "copy.jsonl.gz")
    command = "reproduce observation --recordings"
    assert "same match" in cli.refusal(f"{command} {EXTRACTS} --test copy.jsonl.gz")
    shutil.copy(SEEN, "match1-left1.jsonl.gz")
    shutil.copy(UNSEEN, "match1-right2.jsonl.gz")
    players = "match1-left1.jsonl.gz --test match1-right2.jsonl.gz"
    assert "same match" in cli.refusal(f"{command} {players}")
    assert "--test" in cli.refusal(f"{command} {EXTRACTS}")
    assert "--recordings" in cli.refusal(f"reproduce observation --test {UNSEEN}")
