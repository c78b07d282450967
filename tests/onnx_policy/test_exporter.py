import copy

import numpy as np
import onnx
import pytest
import torch

from onnx_policy import ExportError, Policy
from onnx_policy.exporter import export

EXAMPLE = {"x": np.float32([[1, 2], [3, 4], [5, 6]])}


class Function(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


@pytest.mark.parametrize("batch_size", [1, 2, 17])
def test_the_file_computes_what_torch_does(agent, policy_file, observations, batch_size):
    batch = observations(batch_size, seed=1)
    expected = copy.deepcopy(agent).eval()(**{n: torch.from_numpy(x) for n, x in batch.items()})
    found = Policy(policy_file)(batch)
    np.testing.assert_allclose(found["scores"], expected["scores"].detach(), atol=1e-5)
    np.testing.assert_array_equal(found["action"], expected["action"])


def test_the_module_is_left_as_it_was(agent, policy_file):
    assert agent.training


def test_it_is_one_valid_file_that_tells_nothing_of_its_author(policy_file):
    onnx.checker.check_model(policy_file)
    assert list(policy_file.parent.iterdir()) == [policy_file]
    assert b"conftest" not in policy_file.read_bytes()


def test_forward_may_take_any_keywords(tmp_path):
    class Difference(torch.nn.Module):
        def forward(self, **inputs):
            return inputs["a"] - inputs["b"]

    example = {"b": EXAMPLE["x"], "a": EXAMPLE["x"] * 3}
    export(Difference(), example, tmp_path / "a.onnx")
    assert Policy(tmp_path / "a.onnx")(example)["output"][0].tolist() == [2, 4]


def test_outputs_may_be_named_after_operations_and_may_repeat(tmp_path):
    def gaussian(x):
        centred = x - x.mean(dim=1, keepdim=True)
        return {"mean": centred, "sub": centred, "same": x}

    export(Function(gaussian), EXAMPLE, tmp_path / "a.onnx")
    first_rows = {name: x[0].tolist() for name, x in Policy(tmp_path / "a.onnx")(EXAMPLE).items()}
    assert first_rows == {"mean": [-0.5, 0.5], "sub": [-0.5, 0.5], "same": [1, 2]}


def test_what_training_code_leaves_about_is_no_obstacle(tmp_path):
    module = Function(torch.nn.Linear(2, 2))
    module.last_output = module(torch.ones(1, 2))
    flipped = {"x": EXAMPLE["x"][:, ::-1]}
    export(module, flipped, tmp_path / "a.onnx", {"actions": np.int64(2)})
    assert Policy(tmp_path / "a.onnx").metadata["actions"] == 2


def test_a_lone_tensor_is_called_output(tmp_path):
    export(Function(lambda x: x * 2), EXAMPLE, tmp_path / "new" / "a.onnx")
    assert Policy(tmp_path / "new" / "a.onnx")(EXAMPLE)["output"][0].tolist() == [2, 4]


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x + torch.rand_like(x), "'output' differs from torch by"),
        (lambda x: x + 1 if x.sum() > 0 else x, "could not trace"),
        (lambda x: x.sum(dim=1).tolist(), "must return a tensor"),
        (lambda x: {"y": x, "z": None}, "nothing but tensors"),
        (lambda x: {"x": x + 1}, "both called 'x'"),
    ],
)
def test_a_failed_export_leaves_the_earlier_file(tmp_path, function, message):
    path = tmp_path / "a.onnx"
    path.write_bytes(b"earlier")
    with pytest.raises(ExportError, match=message):
        export(Function(function), EXAMPLE, path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"earlier"


@pytest.mark.parametrize("example", [[1, 2], {}, {"x": np.zeros(2), "y": np.zeros(3)}])
def test_an_example_that_is_no_batch_is_refused(tmp_path, example):
    with pytest.raises(ExportError, match="dict of arrays"):
        export(Function(abs), example, tmp_path / "a.onnx")
