import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import av
import pytest

from hearing_plugin import openal, play
from onnx_policy import Policy
from playsense import shipped
from playsense.cli.main import main
from playsense.doom import duel
from playsense.doom.recording import find_recordings, read_recording
from playsense.imitation import checkpoint
from playsense.video import VideoWriter

needs_openal = pytest.mark.skipif(not openal.is_installed(), reason="it needs OpenAL")


@pytest.mark.parametrize(
    ("rules", "hearing"),
    [("", "ours"), pytest.param("+viz_nocheat 1", "engine", marks=needs_openal)],
)
def test_the_shipped_duel_beats_the_bots(rules, hearing):
    terms = {"bots": 7, "lockstep": True, "lag": 1, "minutes": 2, "seed": 0, "game_args": rules}
    result = play(shipped("duel"), **terms)
    assert result.hearing == hearing
    assert result.frags > max(4, result.others[0].frags)


def test_duel_plays_and_is_filmed_with_no_openal(cli, monkeypatch):
    monkeypatch.setattr(openal, "is_installed", lambda: False)
    text = cli.text("doom play duel --bots 3 --lockstep --minutes 0.03 --seed 0 --video a.mp4")
    assert all(row in text for row in ("frags", "deaths", "median", "99%", "late", "63 tics"))
    with av.open("a.mp4") as file:
        assert file.streams.video[0].frames == pytest.approx(63, abs=1)
        assert any(frame.to_ndarray().any() for frame in file.decode(audio=0))


def test_sigterm_keeps_the_results_and_the_video(cli, monkeypatch):
    write = VideoWriter.write

    def write_and_signal(video, *frame):
        write(video, *frame)
        if next(frames) == 10:
            os.kill(os.getpid(), signal.SIGTERM)

    frames = itertools.count(1)
    monkeypatch.setattr(VideoWriter, "write", write_and_signal)
    assert main(["doom", "play", "duel-deaf", "--lockstep", "--video=a.mp4", "--json"]) == 130
    result = json.loads(cli.capsys.readouterr().out)
    assert (result["ending"], result["hearing"]) == ("interrupted", None)
    with av.open("a.mp4") as file:
        assert file.streams.video[0].frames >= 10


def test_the_maze_agent_plays_live_too(cli):
    assert cli.json("doom play maze --lockstep --minutes 0.02")["tics"] == 42


def test_the_teacher_is_recorded_and_imitated(cli):
    Path("my.cfg").write_text("depth_buffer_enabled = false")
    terms = "--config my.cfg --wad cig --bots 7 --minutes 0.5 --seed 0"
    recorded = cli.json(f"doom record --teacher {terms}")
    assert recorded["frags"] > 0
    first = read_recording(find_recordings(["recordings"])[0])
    assert set(first.observations) == {"screen", "audio", "gamevariables", "last_action"}

    line = "doom train --imitate recordings --updates 9 --out a.onnx"
    assert cli.json(line)["steps"] == recorded["steps"]
    assert "--overwrite" in cli.refusal(line)
    assert cli.json("doom play a.onnx --lockstep --minutes 0.01")["hearing"] == "ours"


def test_recording_where_positions_are_hidden_gives_a_remedy_that_applies(cli):
    Path("hidden.cfg").write_text("game_args = +viz_nocheat 1")
    assert "that a recording needs" in cli.refusal("doom record --teacher --config hidden.cfg")


@needs_openal
def test_duel_is_trained_by_dagger_resumes_and_never_gets_the_truth(cli, monkeypatch):
    monkeypatch.setattr(duel, "ROUNDS", 2)
    monkeypatch.setattr(duel, "TIMETABLE", duel.TIMETABLE[1:3])  # One for each kind of audio.
    monkeypatch.setattr(checkpoint, "SAVE_EVERY_S", 0)
    collect, rounds = duel.School.collect, []

    def collect_or_stop(school, number, share):
        rounds.append(number)
        if rounds == [0, 1]:
            raise KeyboardInterrupt
        return collect(school, number, share)

    monkeypatch.setattr(duel.School, "collect", collect_or_stop)
    line = "doom train --duel --steps 60 --updates 3"
    assert main(line.split()) == 130
    policy = Policy(cli.json(line)["policy"])
    assert rounds == [0, 1, 1]
    assert set(policy.inputs) == {"screen", "audio", "gamevariables", "last_action"}
    assert (list(policy.outputs), list(policy.state)) == (["buttons"], ["memory"])
    assert policy.metadata["hearing"]["source"] == "both"


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("a window needs Xvfb and xdotool")
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield {**os.environ, "DISPLAY": f":{server.stdout.readline().strip()}"}
        finally:
            server.terminate()


def test_a_persons_keys_are_recorded_from_a_real_window(tmp_path, display):
    command = [sys.executable, "-m", "playsense", "doom", "record", "--minutes=0.06", "--bots=1"]
    with subprocess.Popen(command, cwd=tmp_path, env=display, stdout=subprocess.DEVNULL) as run:
        deadline = time.monotonic() + 200
        while run.poll() is None and time.monotonic() < deadline:
            tap = "search --name VIZDOOM windowfocus keydown w sleep 0.2 keyup w"
            subprocess.run(["xdotool", *tap.split()], env=display, capture_output=True, timeout=60)
            time.sleep(0.2)
        run.terminate()
    recording = read_recording(find_recordings([tmp_path / "recordings"])[0])
    pressed = dict(zip(recording.setup.buttons, recording.buttons.T, strict=True))
    assert recording.player == "person"
    assert set(pressed["MOVE_FORWARD"]) == {0, 1}
    assert not pressed["ATTACK"].any()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("doom play krislet", "is a soccer policy"),
        ("doom play duel --host 99", "--host must be from 1 to 16"),
        ("doom play duel --join localhost --host 2", "for the host"),
        ("doom play duel --config absent.cfg", "no file absent.cfg"),
        ("doom play duel --video notes.txt", "exists already"),
        ("doom record --out notes.txt", "Nothing can be written"),
        ("doom train --imitate absent", "no recording at absent"),
        ("doom train --imitate notes.txt", "not a Doom recording"),
        ("doom train --duel --discount 0.5", "--discount does not go with --duel"),
        ("doom train --updates 5", "go with --imitate"),
    ],
)
def test_a_mistake_gets_a_short_message(cli, line, cause):
    Path("notes.txt").write_text("notes")
    assert cause in cli.refusal(line)
