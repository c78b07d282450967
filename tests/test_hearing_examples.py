"""The examples of hearing, run briefly."""

import runpy
from pathlib import Path

import soundfile

EXAMPLES = Path(__file__).parent.parent / "examples"


def run(name, *arguments, monkeypatch):
    monkeypatch.setattr("sys.argv", [name, *arguments])
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")


def test_a_blind_player_aims_by_ear(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run("hear_in_a_loop.py", "--episodes", "5", monkeypatch=monkeypatch)
    assert "in 5 of 5 episodes" in capsys.readouterr().out
    assert soundfile.read("heard.wav")[0].std() > 0.01


def test_stable_baselines_trains_on_the_raw_audio(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run("hear_with_sb3.py", "--steps", "128", "--episodes", "1", monkeypatch=monkeypatch)
    hearing, muted = capsys.readouterr().out.splitlines()
    assert (hearing.startswith("Hearing: home in"), muted.startswith("Muted:")) == (True, True)
