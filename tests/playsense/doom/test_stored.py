"""Files that an earlier playsense wrote."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from onnx_policy import Policy
from playsense.doom.recording import read_recording
from playsense.doom.runs import train_run
from playsense.doom.settings import TaskSettings
from playsense.dqn.curves import read_returns
from playsense.dqn.settings import DQNSettings

STORED = Path(__file__).parents[2] / "data/formats/doom"


def test_a_recording_of_format_1_opens():
    recording = read_recording(STORED / "life.npz")
    assert (recording.player, recording.tics.tolist()) == ("teacher", [4, 3])
    assert recording.mean_buttons().sum(axis=0).tolist() == [0, 2, 1, 0, 0, 0, 11.25]
    assert recording.observations["screen"].sum() == 16_610_034


def test_a_run_of_format_1_resumes(tmp_path):
    run = shutil.copytree(STORED / "run", tmp_path / "run")
    config = json.loads((run / "config.json").read_text())
    learner = replace(DQNSettings(**config["dqn"]), steps=40)
    policy = Policy(train_run(TaskSettings(**config["task"]), learner, run))
    assert policy.metadata["training"]["steps"] == 40
    assert read_returns(run) == [(30, -300), (40, -100)]
