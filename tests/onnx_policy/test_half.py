import numpy as np
import pytest
import torch

from onnx_policy import ExportError, Policy
from onnx_policy.exporter import export
from onnx_policy.half import to_fp16


class Scorer(torch.nn.Module):
    def __init__(self, weights):
        super().__init__()
        self.weights = torch.nn.Parameter(torch.as_tensor(weights))

    def forward(self, x):
        scores = (x.float() @ self.weights).relu()
        return {"action": scores.argmax(dim=1), "scores": scores}


@pytest.fixture
def halve(tmp_path):
    def run(module, x):
        export(module, x, tmp_path / "full.onnx")
        agreement = to_fp16(tmp_path / "full.onnx", tmp_path / "half.onnx", {"x": x})
        return agreement, Policy(tmp_path / "full.onnx"), Policy(tmp_path / "half.onnx")

    return run


def test_the_copy_is_half_the_size_and_nearly_the_same(halve):
    torch.manual_seed(0)
    batch = {"x": torch.rand(20, 100).numpy()}
    _, full, half = halve(Scorer(torch.randn(100, 100)), batch["x"])
    assert half.path.stat().st_size < 0.55 * full.path.stat().st_size
    assert (half.inputs, half.outputs) == (full.inputs, full.outputs)
    np.testing.assert_allclose(half(batch)["scores"], full(batch)["scores"], atol=0.03)
    with pytest.raises(ExportError, match="fp16 already"):
        to_fp16(half.path, half.path, batch)


def test_it_reports_the_actions_that_rounding_changes(halve):
    scorer = Scorer([[1, 1.0001], [0, 1]])  # In fp16 the first row is a tie.
    agreement, _, half = halve(scorer, np.float32([[1, 0], [1, 1], [2, 1], [0, 1]]))
    assert agreement == 0.75
    assert half.metadata["fp16"] == {"agreement": 0.75, "observations": 4}


def test_a_layer_that_meets_raw_audio_stays_in_fp32(halve):
    batch = {"x": np.int16([[30_000, 30_001], [1, 2]])}
    _, _, half = halve(Scorer([[2.0], [2.0]]), batch["x"])
    assert half(batch)["scores"].tolist() == [[120_002], [6]]


def test_it_asks_which_output_is_the_action_rather_than_guess(tmp_path):
    export(torch.nn.Linear(2, 2), torch.rand(4, 2), tmp_path / "a.onnx")
    arguments = tmp_path / "a.onnx", tmp_path / "b.onnx", {"input": np.ones((3, 2), np.float32)}
    with pytest.raises(ExportError, match="action="):
        to_fp16(*arguments)
    assert to_fp16(*arguments, action=lambda outputs: outputs["output"] * 1e6) == 0
