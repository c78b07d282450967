"""Policies that earlier releases wrote go on opening, and give what they gave."""

import json
from pathlib import Path

import numpy as np
import pytest

from onnx_policy import Policy, PolicyError

STORED = Path(__file__).parents[1] / "data" / "formats" / "policies"


@pytest.mark.parametrize("name", ["plain", "unstamped", "fp16", "recurrent"])
def test_it_gives_the_same_outputs_step_by_step(name):
    policy = Policy(STORED / f"{name}.onnx", "cpu", seed=0)
    policy.require_game("toy")
    for step in json.loads((STORED / "steps.json").read_text())[name]:
        found = policy({"x": np.uint8(step["x"])})["y"]
        np.testing.assert_allclose(found, step["y"], atol=1e-2 if name == "fp16" else 1e-5)


def test_its_checksum_is_still_heeded(tmp_path):
    (tmp_path / "a.onnx").write_bytes(
        (STORED / "plain.onnx").read_bytes().replace(b"net/", b"nut/")
    )
    with pytest.raises(PolicyError, match="not as it was written"):
        Policy(tmp_path / "a.onnx")
