"""Reading many recordings: each once, and with nothing kept but the sample."""

import gc
import shutil
from pathlib import Path

import pytest

from playsense.errors import UsageError
from playsense.soccer import examples, reading
from robocup_bridge.decisions import Decision
from robocup_bridge.traffic import Cast

MINUTE = Path(__file__).parents[2] / "data" / "robocup" / "krislet_minute.jsonl.gz"


def test_runs_that_were_not_drawn_are_let_go(tmp_path, monkeypatch):
    def count():
        return sum(type(each) is Decision for each in gc.get_objects())

    for number in range(8):
        shutil.copy(MINUTE, tmp_path / f"{number}.jsonl.gz")
    before, alive = count(), []
    monkeypatch.setattr(examples, "require_enough", lambda *_: alive.append(count() - before))
    sample = examples.draw_sample([tmp_path], 1, seed=0, in_runs=True)
    assert 0 < alive[0] < sum(sample.available.values()) / 3


def test_a_team_that_is_absent_is_missed_in_one_reading(tmp_path, monkeypatch):
    def read_and_remove(file, *arguments):
        yield from read_decisions(file, *arguments)
        file.unlink()

    read_decisions = reading.read_decisions
    monkeypatch.setattr(reading, "read_decisions", read_and_remove)
    with pytest.raises(UsageError, match="There are: Left"):
        reading.survey([shutil.copy(MINUTE, tmp_path)], Cast("Nobody"))
