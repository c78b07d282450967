import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import av
import onnx
import pytest

from onnx_policy import Policy, metadata
from playsense import shipped

TRAIN = "doom train --out run --size 2 --warm-up 50 --replay-size 500"


def test_a_run_trains_resumes_and_plays(cli):
    cli.text(f"{TRAIN} --steps 100")
    first = Path("run/policy.onnx").read_bytes()
    assert "seed is 0, not 1" in cli.refusal(f"{TRAIN} --steps 200 --seed 1")
    assert "already at step 100" in cli.refusal(f"{TRAIN} --steps 50")
    assert '"steps": 100' in Path("run/config.json").read_text()
    assert Path("run/policy.onnx").read_bytes() == first

    policy = cli.json(f"{TRAIN} --steps 200")["policy"]
    assert Policy(policy).metadata["training"]["steps"] == 200
    assert cli.json(f"doom eval {policy} --episodes 2 --time-limit 10")["mean_tics"] == 10


def test_muted_training_makes_an_agent_with_no_ears(cli):
    assert list(Policy(cli.json(f"{TRAIN} --steps 60 --mute")["policy"]).inputs) == ["screen"]


@pytest.mark.parametrize("name", ["config.json", "policy.onnx"])
def test_training_never_replaces_files_of_the_users(cli, name):
    Path("run").mkdir()
    Path("run", name).write_text("{}")
    assert "another folder" in cli.refusal(TRAIN)
    assert [path.read_text() for path in Path("run").iterdir()] == ["{}"]


def test_a_seed_fixes_the_score_and_the_film_shows_every_tic(cli):
    line = "doom eval maze --task maze --episodes 2 --seed 5"
    score = cli.json(line)
    assert cli.json(f"{line} --video a.mp4") == score
    with av.open("a.mp4") as file:
        assert file.streams.video[0].frames == 2 * score["mean_tics"]
        assert file.streams.audio[0].layout.name == "stereo"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("doom eval absent.onnx", "no policy file at absent.onnx"),
        ("doom eval notes.txt", "not an ONNX model"),
        ("doom eval krislet", "is a soccer policy"),
        ("doom eval maze --episodes 0", "--episodes"),
        ("doom eval maze --size 1", "at least 2 rooms"),
        ("doom eval maze --video .", "is a folder"),
        ("doom eval maze --video a.gif", "ends in .mp4"),
        ("doom train --replay-size 5000000000", "to 2,000,000"),
        ("doom train --cue pitch", "goes with --task five-rooms"),
        ("doom train --blind --mute", "no sense at all"),
        ("doom train --steps 0", "--steps must be at least 1"),
        ("doom train --out notes.txt", "notes.txt"),
    ],
)
def test_a_mistake_gets_a_short_message_and_leaves_no_engine(cli, engines, line, cause):
    Path("notes.txt").write_text("notes")
    assert cause in cli.refusal(line)
    assert not engines()


def test_a_policy_for_other_buttons_is_refused_by_name(cli):
    model = onnx.load(shipped("maze"))
    changed = {**Policy(shipped("maze")).metadata, "buttons": ["ATTACK"]}
    onnx.helper.set_model_props(model, metadata.dump(changed))
    onnx.save(model, "other.onnx")
    assert "for buttons it has ['ATTACK']" in cli.refusal("doom eval other.onnx")


@pytest.mark.parametrize(
    "stop",
    [lambda pid: os.killpg(pid, signal.SIGINT), lambda pid: os.kill(pid, signal.SIGTERM)],
    ids=["Ctrl-C", "SIGTERM"],
)
def test_an_interruption_leaves_no_engine_and_no_file(tmp_path, private_temp, engines, stop):
    command = [sys.executable, "-m", "playsense", "doom", "eval", "maze", "--episodes", "99999"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, process_group=0) as run:
        try:
            deadline = time.monotonic() + 120
            while not any(private_temp.glob("*/map.wad")) and time.monotonic() < deadline:
                time.sleep(0.05)
            assert engines()
            stop(run.pid)
            assert run.communicate(timeout=60)[1].endswith(b"Interrupted.\n")
        finally:
            run.kill()
    assert run.returncode == 130
    assert not engines()
    assert list(tmp_path.rglob("*")) == [private_temp]


def test_the_five_rooms_are_trained_on_and_played_with_the_cue_of_the_policy(cli):
    train = "doom train --task five-rooms --cue raw --blind --steps 60 --warm-up 50"
    policy = cli.json(train)["policy"]
    assert (policy, list(Policy(policy).inputs)) == ("runs/five-rooms/policy.onnx", ["raw"])
    score = cli.json(f"doom eval {policy} --task five-rooms --episodes 2 --time-limit 10")
    assert score["mean_tics"] == 10
    assert "--task" in cli.refusal(f"doom eval {policy}")
    assert "--cue" in cli.refusal(f"doom eval {policy} --task five-rooms --cue none")
