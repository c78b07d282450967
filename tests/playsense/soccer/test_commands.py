"""`playsense soccer`, as a user runs it."""

import gzip
import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import av
import numpy as np
import pytest

from onnx_policy.files import reserving
from playsense.cli.main import main
from robocup_bridge import SoccerPolicy, play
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


def test_an_interrupted_training_goes_on_to_the_same_policy(soccer, tmp_path, monkeypatch, caplog):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("playsense.imitation.checkpoint.SAVE_EVERY_S", 0)
    command = "train", SEEN, "--examples", 9, "--updates", 9, "--expert", "krislet"
    command += "--rounds", 2, "--decisions", 20, "--out"
    soccer(*command, "whole.onnx")
    with monkeypatch.context() as stopped:
        stopped.setattr("playsense.soccer.training.write", interrupt)
        soccer(*command, "a.onnx", status=130)
    soccer(*command, "a.onnx")
    assert "Going on from update 3" in caplog.text
    whole, resumed = tmp_path.iterdir()
    assert whole.read_bytes() == resumed.read_bytes()


def test_a_file_that_another_command_is_making_is_refused(soccer, monkeypatch):
    monkeypatch.setattr("onnx_policy.files._PATIENCE_S", 0)
    with reserving(Path("a.mp4")):
        for command in (
            ("train", SEEN, "--out"),
            ("replay", "krislet", SEEN, "--out"),
            ("match", "krislet", "krislet", "--video"),
        ):
            assert "a.mp4: Another command" in soccer(*command, "a.mp4", "--overwrite", status=2)


def test_eval_prints_its_tables_and_scores_a_wrong_policy_low(soccer, tmp_path):
    lines = [{"dir": "send", "text": "(init Us)"}, {"dir": "recv", "text": "(init l 1 play_on)"}]
    lines += [{"dir": "recv", "text": "(see 1 ((b) 20 -10))"}, {"dir": "send", "text": "(dash 9)"}]
    lines += [{"dir": "send", "text": "(turn 20)"}]
    path = tmp_path / "contrary.jsonl"
    path.write_text("\n".join(json.dumps({"ms": 0, "who": "a", **line}) for line in lines))

    scores = soccer("eval", "krislet", path, "--examples", 10, "--json")
    assert scores["f1"] == pytest.approx({"dash": 0, "turn": 2 / 3, "macro": 1 / 3})
    assert scores["median_error"]["turn_moment"] == pytest.approx(30, abs=2)
    rows = [row.split() for row in soccer("eval", "krislet", path, "--examples", 10).splitlines()]
    assert ["dash", "0", "0", "5"] in rows
    assert ["turn", "0.667", "0.000", "0.667", "0.000"] in rows


def test_replay_films_one_player_with_a_frame_for_each_decision(soccer):
    done = soccer("replay", "krislet", UNSEEN, "--player", "right2", "--decisions", 12, "--json")
    filmed = frames("replay.mp4")
    assert (done["player"], done["decisions"], len(filmed)) == ("right2", 12, 12)
    assert np.abs(filmed[0].astype(int) - filmed[-1]).max() > 100


def test_a_recording_cut_short_is_replayed_as_far_as_it_goes(soccer, tmp_path, caplog):
    (tmp_path / "cut.jsonl.gz").write_bytes(
        EXTRACTS.with_name("krislet_minute.jsonl.gz").read_bytes()[:6000]
    )
    assert 10 < soccer("replay", "krislet", "cut.jsonl.gz", "--json")["decisions"] < 100
    assert "cut short" in caplog.text


def test_a_match_gives_its_score_a_video_and_a_log(soccer, tmp_path):
    arguments = "match", "expert:striker", "krislet", "--players", 2, "--half-cycles", 20
    played = soccer(*arguments, "--out", "m", "--json")
    filmed, logged = frames("m/match.mp4"), (tmp_path / "m/match.rcg").read_text().splitlines()
    assert played["goals"] == [0, 0]
    assert played["cycles_per_second"] > 0
    assert len(filmed) == 60  # With the wait before each half.
    assert np.abs(filmed[10].astype(int) - filmed[25]).max() > 100
    assert logged[0] == "ULG6"
    assert [int(line.split()[1]) for line in logged if "(show" in line][::49] == [1, 40]
    assert "(playmode 40 time_over)" in logged


def test_several_matches_are_summed_up_with_an_interval(soccer):
    arguments = "match", "expert:krislet", "expert:striker", "--matches", 3, "--half-cycles", 400
    played = soccer(*arguments, "--json")
    low, high = played["left_share_interval"]
    assert np.sum(played["scores"], axis=0).tolist() == played["goals"]
    assert low <= played["left_share"] < high < 0.5
    assert "0 won, 0 drawn, 3 lost" in soccer(*arguments)


def test_a_recorded_krislet_is_what_the_clone_of_the_real_one_does(soccer):
    done = soccer("record", "--expert", "krislet", "--out", "r", "--half-cycles", 400, "--json")
    scores = soccer("eval", "krislet", *done["files"], "--examples", 300, "--json")
    assert sum(scores["available"].values()) == done["decisions"]
    assert scores["f1"]["macro"] > 0.95


def test_the_shipped_striker_follows_its_teacher_in_a_new_match(soccer):
    soccer("record", "--expert", "striker", "--out", "r", "--players", 2, "--half-cycles", 300)
    assert soccer("eval", "striker", "r", "--examples", 300, "--json")["f1"]["macro"] > 0.85
    assert soccer("replay", "striker", "r", "--decisions", 40, "--json")["agreement"] > 0.9


def test_a_student_with_a_memory_and_a_body_practises_with_an_expert(soccer):
    soccer("record", "--expert", "striker", "--out", "r", "--players", 2, "--half-cycles", 150)
    student = "--body", "--memory-units", 16, "--hidden-units", 32, "--updates", 400
    practice = "--expert", "striker", "--rounds", 2, "--decisions", 500
    soccer("train", "r", "--out", "a.onnx", *student, *practice)
    policy = SoccerPolicy("a.onnx")
    assert (policy.remembers, set(policy.inputs)) == (True, {"full", "zoomed", "body"})
    assert policy.habits == Habits(protocol=19)
    assert soccer("eval", "a.onnx", "r", "--examples", 90, "--json")["f1"]["macro"] > 0.6


def test_serve_ends_with_the_score_and_writes_its_log(soccer, tmp_path):
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        assert "Cannot listen" in soccer("serve", "--port", port, status=2)
    rules = "--half-cycles", 30, "--kick-off-wait", 3, "--synchronous"
    with ThreadPoolExecutor() as pool:
        for team in ("One", "Two"):
            pool.submit(play, "expert:krislet", f":{port}", team, 1, patience_s=12)
        served = soccer("serve", "--port", port, *rules, "--log", "a.rcg.gz", "--json")
    assert (sorted(served["teams"]), served["cycles"]) == (["One", "Two"], 60)
    assert b"(team 1 " in gzip.decompress((tmp_path / "a.rcg.gz").read_bytes())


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
        (["train", SEEN, "--out", "a.rcg.onnx", "--examples", 2], "too few"),
        (["train", SEEN, "--out", "a.onnx", "--examples", 0], "from 1 to"),
        (["train", SEEN, "--out", "a.onnx", "--updates", 0], "--updates must be from 1"),
        (["train", SEEN, "--out", "a.onnx", "--hidden-units", 10**9], "not 1000000000"),
        (["train", "mine", "--out", "mine", "--overwrite"], "also an input"),
        (["train", ".", "--out", "empty.jsonl", "--overwrite"], "name of a recording"),
        (["eval", "krislet", SEEN, "--examples", 10**12], "from 1 to"),
        (["train", "--out", "a.onnx"], "No recording"),
        (["train", "empty.jsonl", "--out", "a.onnx"], "No command follows"),
        (["eval", "absent.onnx", SEEN], "no policy file"),
        (["eval", "mine", SEEN], "mine"),
        (["eval", "krislet", "absent"], "no recording"),
        (["eval", "krislet", "mine"], "not a recorded datagram"),
        (["replay", "krislet", SEEN, "--out", "mine"], "--overwrite"),
        (["replay", "krislet", SEEN, "--player", "nobody"], "left1, left2"),
        (["replay", "krislet", "empty.jsonl"], "No command follows"),
        (["play", "krislet", "--players", 12], "1 to 11"),
        (["match", "expert:messi", "krislet", "--video", "a.mp4"], "expert:striker"),
        (["match", "krislet", "absent"], "no policy file"),
        (["match", "krislet", "krislet", "--players", 0], "1 to 11"),
        (["match", "krislet", "krislet", "--matches", 10**9], "10,000 matches"),
        (["match", "krislet", "krislet", "--seed", -1], "0 or more"),
        (["match", "krislet", "krislet", "--half-cycles", 0], "half_cycles"),
        (["match", "krislet", "krislet", "--log", "mine"], "--overwrite"),
        (["match", "krislet", "krislet", "--log", "a.txt"], ".rcg"),
        (["match", "krislet", "krislet", "--log", "a.rcg", "--video", "a.avi"], ".mp4"),
        (["record", "--expert", "messi", "--out", "r"], "no expert"),
        (["record", "--expert", "krislet", "--out", "mine"], "Nothing can be written"),
        (["train", SEEN, "--out", "a.onnx", "--expert", "striker"], "--expert striker"),
        (["train", SEEN, "--out", "a.onnx", "--body"], "sense_body"),
        (["train", "--out", "a.onnx", "--expert", "striker", "--rounds", 0], "from 1 to"),
        (["train", SEEN, "--out", "a.onnx", "--team", "Nobody"], "Left (1 to 5), Right"),
        (["train", "--out", "a.onnx", "--expert", "striker", "--preset", "league"], "practise"),
        (["eval", "krislet", SEEN, "--numbers", 9], "No player fits"),
        (["play", "krislet", "--number", 10, "--players", 3], "3 cannot start at 10"),
        (["serve", "--port", 70000], "Cannot listen"),
    ],
)
def test_a_mistake_gets_a_short_message_and_changes_no_file(soccer, tmp_path, arguments, complaint):
    files = {"mine": "precious\n", "empty.jsonl": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert complaint in soccer(*arguments, status=2)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
