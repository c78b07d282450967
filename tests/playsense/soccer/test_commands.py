"""`playsense soccer`, as a user runs it."""

import json
import os
import socket
from pathlib import Path

import av
import numpy as np
import pytest

from playsense.cli.main import main
from playsense.soccer import demo
from robocup_bridge import SoccerPolicy
from robocup_bridge.habits import Habits

EXTRACTS = Path(__file__).parents[2] / "data" / "robocup" / "krislet"
SEEN, UNSEEN = EXTRACTS / "match2.jsonl.gz", EXTRACTS / "match5.jsonl.gz"


@pytest.fixture
def soccer(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def soccer(*arguments, status=0):
        assert main(["soccer", *map(str, arguments)]) == status
        printed = capsys.readouterr()
        if status:
            assert len(printed.err.splitlines()) <= 2
            return printed.err
        return json.loads(printed.out) if "--json" in arguments else printed.out

    return soccer


def frames(path):
    with av.open(str(path)) as video:
        return [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]


def test_a_player_learns_from_one_match_and_does_well_in_another(soccer):
    learned = soccer(
        "train", SEEN, "--out", "a.onnx", "--examples", 600, "--updates", 3000, "--json"
    )
    scores = soccer("eval", "a.onnx", UNSEEN, "--examples", 300, "--json")
    assert learned["examples"] == 600
    assert SoccerPolicy("a.onnx").habits == Habits(protocol=9, cycles_per_decision=2)
    assert scores["f1"].keys() == {"dash", "turn", "kick", "macro"}
    assert scores["f1"]["macro"] > 0.93
    assert [sum(row.values()) for row in scores["confusion"].values()] == [100, 100, 100]


@pytest.mark.skipif("PLAYSENSE_RECORDINGS" not in os.environ, reason="needs PLAYSENSE_RECORDINGS")
def test_the_papers_1617_examples_are_enough(soccer):
    matches = Path(os.environ["PLAYSENSE_RECORDINGS"], "krislet")
    soccer("train", matches / "match3", "--out", "a.onnx", "--examples", 1617)
    scores = soccer("eval", "a.onnx", matches / "match6", "--json")
    assert scores["f1"]["macro"] >= 0.97
    assert scores["median_error"]["turn_moment"] <= 1
    assert scores["median_error"]["kick_direction"] <= 3


def test_eval_prints_its_tables_and_scores_a_wrong_policy_low(soccer, tmp_path):
    lines = [{"dir": "send", "text": "(init Us)"}, {"dir": "recv", "text": "(init l 1 play_on)"}]
    lines += [{"dir": "recv", "text": "(see 1 ((b) 20 -10))"}, {"dir": "send", "text": "(dash 9)"}]
    lines += [{"dir": "send", "text": "(turn 20)"}]
    path = tmp_path / "contrary.jsonl"
    path.write_text("\n".join(json.dumps({"ms": 0, "who": "a", **line}) for line in lines))

    scores = soccer("eval", "krislet", path, "--examples", 10, "--json")
    assert scores["f1"] == pytest.approx({"dash": 0, "turn": 2 / 3, "macro": 1 / 3})
    assert scores["median_error"]["turn_moment"] == pytest.approx(30, abs=1)
    rows = [row.split() for row in soccer("eval", "krislet", path, "--examples", 10).splitlines()]
    assert ["dash", "0", "0", "5", "0.000"] in rows


def test_replay_films_one_player_with_a_frame_for_each_decision(soccer):
    done = soccer("replay", "krislet", UNSEEN, "--player", "right2", "--decisions", 12, "--json")
    filmed = frames("replay.mp4")
    assert (done["player"], done["decisions"], len(filmed)) == ("right2", 12, 12)
    assert np.abs(filmed[0].astype(int) - filmed[-1]).max() > 100


def test_a_recording_cut_short_is_replayed_as_far_as_it_goes(soccer, tmp_path, caplog):
    (tmp_path / "cut.jsonl.gz").write_bytes(demo.RECORDING.read_bytes()[:6000])
    assert 10 < soccer("replay", "krislet", "cut.jsonl.gz", "--json")["decisions"] < 100
    assert "cut short" in caplog.text


def test_the_demo_films_the_shipped_player_agreeing_with_krislet(tmp_path):
    result = demo.run(tmp_path / "demo.mp4")
    assert result["agreement"] > 0.97
    assert result["decisions"] == len(frames(tmp_path / "demo.mp4")) > 200


def test_play_says_so_when_no_server_answers(soccer):
    with socket.socket(type=socket.SOCK_DGRAM) as silent:
        silent.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*silent.getsockname())
        assert "No soccer server" in soccer("play", "krislet", "--server", address, status=2)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["train", SEEN, "--out", "mine"], "--overwrite"),
        (["train", SEEN, "--out", "."], "is a folder"),
        (["train", SEEN, "--out", "mine/a.onnx"], "Nothing can be written"),
        (["train", SEEN, "--out", "a.onnx", "--examples", 2], "too few"),
        (["train", SEEN, "--out", "a.onnx", "--examples", 0], "at least 1"),
        (["train", SEEN, "--out", "a.onnx", "--updates", 0], "above 0"),
        (["train", "--out", "a.onnx"], "No recording"),
        (["train", "empty.jsonl", "--out", "a.onnx"], "No dash, turn or kick"),
        (["eval", "absent.onnx", SEEN], "no policy file"),
        (["eval", "mine", SEEN], "mine"),
        (["eval", "krislet", "absent"], "no recording"),
        (["eval", "krislet", "mine"], "not a recorded datagram"),
        (["replay", "krislet", SEEN, "--out", "mine"], "--overwrite"),
        (["replay", "krislet", SEEN, "--player", "nobody"], "left1, left2"),
        (["replay", "krislet", "empty.jsonl"], "No dash, turn or kick"),
        (["play", "krislet", "--players", 12], "1 to 11"),
    ],
)
def test_a_mistake_gets_a_short_message_and_changes_no_file(soccer, tmp_path, arguments, complaint):
    files = {"mine": "precious\n", "empty.jsonl": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert complaint in soccer(*arguments, status=2)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
