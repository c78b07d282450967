import json
from pathlib import Path

import pytest
from PIL import Image

SMOKE = "reproduce hearing --quick --conditions raw-50 --steps 250 --episodes 1"


def test_a_smoke_run_says_what_it_is_in_every_output_and_is_not_done_twice(cli):
    assert cli.text(SMOKE).startswith("Smoke run")
    out = Path("runs/hearing-smoke")
    assert (out / "smoke-table.md").read_text().startswith("Smoke run")
    assert Image.open(out / "smoke-figure5.png").width > 600
    written = {path: path.stat().st_mtime_ns for path in out.glob("runs/*/*")}
    assert "checkpoint.safetensors" not in {path.name for path in written}

    again = cli.json(f"{SMOKE} --seeds 3 --so-far")
    assert again["smoke_run"]
    assert [(cell["condition"], cell["seeds"]) for cell in again["cells"]] == [("raw-50", [0])]
    assert again["cells"] == json.loads((out / "smoke-results.json").read_text())["cells"]
    assert written == {path: path.stat().st_mtime_ns for path in out.glob("runs/*/*")}
    assert "no such agent yet" in cli.refusal(f"{SMOKE} --steps 251 --so-far")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--conditions smell", "no condition smell"),
        ("--conditions raw-20 --goals fixed", "any-room only"),
        ("--seeds 0", "--seeds must be from 1"),
        ("--jobs 0", "--jobs must be at least 1"),
        ("--out notes.txt", "Nothing can be written"),
    ],
)
def test_a_mistake_is_refused_before_any_work(cli, options, cause):
    Path("notes.txt").touch()
    assert cause in cli.refusal(f"reproduce hearing {options}")
    assert [path.name for path in Path().iterdir()] == ["notes.txt"]


def test_a_users_own_results_are_not_replaced(cli):
    Path("results.json").touch()
    assert "results.json might be replaced" in cli.refusal("reproduce hearing --so-far --out .")
