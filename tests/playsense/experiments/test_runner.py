import os
import random
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from playsense.errors import UsageError
from playsense.experiments.runner import announce, carry_out, finished_among
from playsense.experiments.settings import Workplace
from playsense.experiments.store import Slot


@pytest.fixture
def where(tmp_path):
    return Workplace(tmp_path / "out", jobs=2)


def test_results_come_in_order_and_finished_runs_are_not_done_again(toy, where):
    first = carry_out([toy(seed=2), toy(seed=1), toy(seed=2)], where)
    assert [each.result["number"] for each in first] == [
        random.Random(n).random() for n in (2, 1, 2)
    ]
    assert not (first[0].folder / "scratch").exists()
    assert first[0].result["threads"] == "1"
    runs = [toy(seed=seed) for seed in range(3)]
    assert finished_among(runs, where) == first[1:]
    assert carry_out(runs, where)[1:] == first[1:]


def test_other_settings_or_other_contents_make_another_run(toy, tmp_path):
    def folder(run):
        return Slot.of(run, tmp_path).folder

    file, copy = tmp_path / "file", tmp_path / "copy"
    for path in file, copy:
        path.write_text("one")
    run = toy(seed=0, inputs=(file,))
    before = folder(run)
    assert folder(replace(run, inputs=(copy,))) == before
    assert before not in {folder(replace(run, seed=1)), folder(replace(run, scale=1.0001))}
    file.write_text("two")
    assert folder(run) != before


def test_a_result_that_is_damaged_or_anothers_is_refused(toy, where):
    ours, other = (Slot.of(toy(seed=seed), where.out) for seed in (0, 1))
    other.finish({})
    shutil.copytree(other.folder, ours.folder)
    with pytest.raises(UsageError, match="another run"):
        carry_out([ours.run], where)
    for text, cause in ("{", "damaged"), ('{"format_version": 2}', "newer"):
        (ours.folder / "result.json").write_text(text)
        with pytest.raises(UsageError, match=cause):
            carry_out([ours.run], where)


def test_a_stored_result_is_still_found_and_read(toy, where):
    stored = Path(__file__).parents[2] / "data" / "formats" / "experiments"
    shutil.copytree(stored, where.out / "runs")
    (done,) = finished_among([toy(seed=3)], where)
    assert done.result == {"number": random.Random(3).random()}


def test_the_expected_time_counts_what_is_left(toy, where, capsys):
    runs = [toy(seed=seed) for seed in range(5)]
    Slot.of(runs[0], where.out).finish({})
    announce(runs, where)
    said = capsys.readouterr().err
    assert "4 of 5 runs" in said
    assert "40 minutes of one core, or about 20 minutes on 2" in said


def test_a_runs_error_ends_the_others_even_if_they_do_not_heed_it(toy, where, tmp_path):
    slow = toy(seed=0, hold_up=str(tmp_path / "sign"), stubborn=True)
    with pytest.raises(UsageError, match="negative"):
        carry_out([slow, toy(seed=0), toy(seed=0, scale=-1)], where)
    assert finished_among([slow], where) == []


def test_a_killed_worker_is_reported_and_its_run_resumes(toy, where, tmp_path, wait_until):
    sign = tmp_path / "sign"
    runs = [toy(seed=0, hold_up=str(sign))]
    with ThreadPoolExecutor() as thread:
        outcome = thread.submit(carry_out, runs, where)
        wait_until(sign.exists)
        os.kill(int(sign.read_text()), signal.SIGKILL)
        with pytest.raises(UsageError, match="was killed"):
            outcome.result()
    assert carry_out(runs, where)[0].result["resumed"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_its_command(tmp_path, wait_until, stop):
    code = (
        "import sys, pathlib, toy_runs; from playsense.experiments import runner, settings;"
        "runs = [toy_runs.Toy(seed=n, hold_up=f'{sys.argv[1]}/sign{n}') for n in range(3)];"
        "runner.carry_out(runs, settings.Workplace(pathlib.Path(sys.argv[1]), 1))"
    )
    here = Path(__file__).parent
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], cwd=here) as command:
        wait_until((tmp_path / "sign0").exists)
        worker = psutil.Process(int((tmp_path / "sign0").read_text()))
        command.send_signal(stop)
    wait_until(lambda: not Path(f"/proc/{worker.pid}/exe").exists())
    assert [path.name for path in tmp_path.glob("sign*")] == ["sign0"]
