import json
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch

from onnx_policy import Policy
from onnx_policy.exporter import export


class Counter(torch.nn.Module):
    def forward(self, x, total, luck):
        return {"y": total + luck, "next_total": total + x}


@pytest.fixture
def counter(cli):
    notes = {"game": "counting\x1b[2J", "training": {"steps": 7}}
    extras = {"state": {"total": torch.zeros(2)}, "noise": {"luck": [2]}}
    export(Counter(), torch.ones(1, 2, dtype=torch.uint8), "a.onnx", notes, **extras)


def test_a_run_is_exported_from_its_checkpoint(cli):
    cli.text("doom train --out run --size 2 --warm-up 20 --replay-size 100 --steps 40")
    trained = Path("run/policy.onnx").read_bytes()
    Path("run/policy.onnx").unlink()
    config = json.loads(Path("run/config.json").read_text())
    config["dqn"]["steps"] = 1000  # As when the training was interrupted.
    Path("run/config.json").write_text(json.dumps(config))
    assert cli.json("policy export run") == {"policy": str(Path("run/policy.onnx")), "steps": 40}
    assert Path("run/policy.onnx").read_bytes() == trained

    halved = cli.json("policy export run --fp16")
    assert halved["agreement"] == Policy(halved["policy"]).metadata["fp16"]["agreement"] > 0.8
    assert Path("run/policy.onnx").read_bytes() == trained
    Path("run/checkpoint.safetensors").unlink()
    assert "no checkpoint" in cli.refusal("policy export run")


def test_inspect_shows_every_tensor_and_no_control_code(cli, counter):
    lines = [line.split(maxsplit=2) for line in cli.text("policy inspect a.onnx").splitlines()]
    assert ["input", "x", "uint8 (batch, 2)"] in lines
    assert ["state", "total", "float32 (batch, 2)"] in lines
    assert ["training.steps", "7"] in lines
    assert ["game", r'"counting\u001b[2J"'] in lines


def test_the_test_vectors_hold_in_plain_onnx_runtime(cli, counter):
    def arrays(tensors):
        return {n: np.array(x["data"], x["dtype"]).reshape(x["shape"]) for n, x in tensors.items()}

    description = cli.json("policy inspect a.onnx")
    session = onnxruntime.InferenceSession("a.onnx", providers=["CPUExecutionProvider"])
    first, second = description["test_vectors"]
    assert second["inputs"]["total"] == first["outputs"]["next_total"] != first["inputs"]["total"]
    for vector in (first, second):
        found = session.run(list(description["outputs"]), arrays(vector["inputs"]))
        np.testing.assert_array_equal(found, list(arrays(vector["outputs"]).values()))


def test_bench_gives_a_row_for_each_batch_size(cli):
    rows = cli.json("policy bench maze --device cpu --batch-sizes 1 3 --seconds 0.01")["rows"]
    assert [(row["device"], row["batch_size"]) for row in rows] == [("cpu", 1), ("cpu", 3)]
    assert all(0 < row["median_us"] <= row["p99_us"] for row in rows)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("policy export absent", "no config.json"),
        ("policy export run --out notes.txt", "exists already"),
        ("policy inspect notes.txt", "not an ONNX model"),
        ("policy bench maze --batch-sizes 0", "--batch-sizes"),
        ("policy bench maze --seconds nan", "--seconds"),
    ],
)
def test_a_mistake_is_explained(cli, line, cause):
    Path("notes.txt").write_text("Mine.")
    assert cause in cli.refusal(line)
