import copy
import json
import sys

import numpy as np
import onnx
import pytest
import torch

from onnx_policy import ExportError, Policy, exporter
from onnx_policy.description import describe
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


def test_the_module_and_the_random_numbers_are_left_as_they_were(tmp_path):
    module = Function(torch.nn.BatchNorm1d(2))
    weights, random = copy.deepcopy(module.state_dict()), torch.get_rng_state()
    export(module, EXAMPLE, tmp_path / "a.onnx")
    assert module.function.training
    torch.testing.assert_close(module.state_dict(), weights)
    assert torch.equal(torch.get_rng_state(), random)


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
        (lambda x: x[:, :1].squeeze(), "loses an axis at batch size 1"),
        (lambda x: x.view(3, 2), "fails in torch at batch size 1"),
        (lambda x: (-x).log(), "holds NaN"),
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


def test_a_lone_array_and_a_tuple_get_names(tmp_path):
    export(Function(lambda x: (x + 1, x - 1)), EXAMPLE["x"], tmp_path / "a.onnx")
    outputs = Policy(tmp_path / "a.onnx")(EXAMPLE)
    assert (outputs["output_0"][0, 0], outputs["output_1"][0, 0]) == (2, 0)


def test_an_output_need_not_be_a_batch(tmp_path):
    export(Function(lambda x: {"y": -x, "spread": torch.ones(3)}), EXAMPLE, tmp_path / "a.onnx")
    assert Policy(tmp_path / "a.onnx")({"x": EXAMPLE["x"][:1]})["spread"].tolist() == [1, 1, 1]


def test_an_input_with_few_valid_values_is_no_obstacle(tmp_path):
    module, labels = Function(torch.nn.Embedding(3, 2)), {"x": np.zeros((2, 5), np.uint8)}
    module.register_forward_pre_hook(lambda _, __, x: ((), {"x": x["x"].long()}), with_kwargs=True)
    export(module, labels, tmp_path / "a.onnx")
    assert Policy(tmp_path / "a.onnx")(labels)["output"].shape == (2, 5, 2)


def test_notes_called_state_and_noise_stay_notes(tmp_path):
    notes = {"state": {"x": "trained"}, "noise": 0.1}
    export(Function(torch.neg), EXAMPLE, tmp_path / "a.onnx", notes)
    policy = Policy(tmp_path / "a.onnx")
    assert (policy.metadata, list(policy.inputs)) == (notes | {"format_version": 1}, ["x"])


def test_a_batch_size_taken_by_len_is_not_baked_in(tmp_path):
    export(Function(lambda x: x.reshape(len(x), -1, 1)), EXAMPLE, tmp_path / "a.onnx")
    assert Policy(tmp_path / "a.onnx")({"x": np.ones((9, 2), np.float32)})["output"].shape == (
        9,
        2,
        1,
    )


def test_what_only_the_slow_tracer_knows_is_exported_exactly_and_in_silence(tmp_path, capfd):
    example = {"x": np.float32([[0, 1]])}
    export(Function(lambda x: (x / (x + 1e-12)).rad2deg()), example, tmp_path / "a.onnx")
    np.testing.assert_allclose(Policy(tmp_path / "a.onnx")(example)["output"], [[0, 180 / np.pi]])
    assert capfd.readouterr() == ("", "")


def test_the_quick_tracer_keeps_the_batch_size_free_past_unflatten(tmp_path, monkeypatch):
    def function(x):
        first = x.unflatten(-1, (-1, 1))[:, :1]
        return torch.cat([torch.ones_like(first), first], dim=2).flatten(1, 2)

    monkeypatch.delattr(exporter, "trace_symbolically")
    export(Function(function), EXAMPLE, tmp_path / "a.onnx")
    assert Policy(tmp_path / "a.onnx")(EXAMPLE)["output"].tolist() == [[1, 1], [1, 3], [1, 5]]


def test_shape_arithmetic_is_done_once_at_export(tmp_path):
    module = Function(lambda x: x.unflatten(1, (-1, 1)).view(x.shape[0], -1))
    export(module, EXAMPLE, tmp_path / "a.onnx")
    model = onnx.load(tmp_path / "a.onnx")
    assert [node.op_type for node in model.graph.node if node.op_type != "Identity"] == ["Reshape"]
    assert (model.opset_import[0].version, model.ir_version) == (18, 10)


def test_noise_is_drawn_for_a_module_that_samples(tmp_path):
    class Coin(torch.nn.Module):
        def forward(self, x, luck):
            return luck < x

    example = {"x": np.full(4000, 0.25, np.float32)}
    export(Coin(), example, tmp_path / "a.onnx", noise={"luck": ()})
    first, again, other = (
        Policy(tmp_path / "a.onnx", seed=n)(example)["output"] for n in (0, 0, 1)
    )
    assert first.mean() == pytest.approx(0.25, abs=0.03)
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.fixture
def mistranslate(monkeypatch):
    """A function that makes both tracers give the graph of another module."""
    trace = exporter.trace_quickly

    def swap_in(other):
        def trace_other(network, batch, strict=None):
            network = copy.deepcopy(network)
            network.module = other
            return trace(network, batch)

        monkeypatch.setattr(exporter, "trace_quickly", trace_other)
        monkeypatch.setattr(exporter, "trace_symbolically", trace_other)

    return swap_in


def test_a_graph_that_is_right_only_on_the_example_is_refused(tmp_path, mistranslate):
    mistranslate(Function(torch.round))
    with pytest.raises(ExportError, match=r"'output' differs from torch by 1 at batch size"):
        export(Function(torch.floor), EXAMPLE, tmp_path / "a.onnx")


def test_a_graph_that_drifts_over_many_steps_is_refused(tmp_path, mistranslate):
    class Leaky(torch.nn.Module):
        def __init__(self, kept):
            super().__init__()
            self.kept = kept

        def forward(self, x, total):
            return {"y": x + 1, "next_total": self.kept * total + x}

    mistranslate(Leaky(0.9999))
    with pytest.raises(ExportError, match=r"'next_total' differs .* at step \d\d of 64"):
        export(Leaky(1.0), EXAMPLE, tmp_path / "a.onnx", state={"total": torch.zeros(2)})


def test_a_tie_that_rounding_tips_the_other_way_is_no_mismatch(tmp_path, mistranslate):
    class Tied(torch.nn.Module):
        def __init__(self, second):
            super().__init__()
            self.weights = torch.nn.Parameter(torch.tensor([1, second]))

        def forward(self, x):
            return (x[:, :1] * self.weights).argmax(dim=1)

    mistranslate(Tied(1 + 3e-7))
    export(Tied(1.0), EXAMPLE, tmp_path / "a.onnx")
    assert Policy(tmp_path / "a.onnx")(EXAMPLE)["output"].tolist() == [1, 1, 1]


def test_an_action_mask_does_not_loosen_the_check(tmp_path, mistranslate):
    mistranslate(Function(lambda x: (x + 0.1).masked_fill(torch.tensor([True, False]), -1e8)))
    module = Function(lambda x: x.masked_fill(torch.tensor([True, False]), -1e8))
    with pytest.raises(ExportError, match=r"differs from torch by 0\.1 "):
        export(module, EXAMPLE, tmp_path / "a.onnx")


def test_forward_may_take_the_whole_dict(tmp_path):
    example = {"a": EXAMPLE["x"] * 3, "b": EXAMPLE["x"]}
    export(Function(lambda parts: parts["a"] - parts["b"]), example, tmp_path / "a.onnx")
    assert Policy(tmp_path / "a.onnx")(example)["output"][0].tolist() == [2, 4]


def test_infinities_are_described_in_valid_json(tmp_path):
    module = Function(lambda x: x.masked_fill(x >= 0, -torch.inf))
    export(module, EXAMPLE, tmp_path / "a.onnx", {"limit": np.inf})
    description = json.loads(json.dumps(describe(Policy(tmp_path / "a.onnx")), allow_nan=False))
    assert description["metadata"]["limit"] == "Infinity"
    assert description["test_vectors"][0]["outputs"]["output"]["data"] == ["-Infinity"] * 2


def test_a_network_that_needs_the_missing_onnxscript_names_the_extra(tmp_path, monkeypatch):
    class Counting(torch.nn.Module):
        def forward(self, x):
            return x.reshape(len(x), -1)

    monkeypatch.setitem(sys.modules, "onnxscript", None)
    with pytest.raises(ExportError, match="needs onnxscript, from the `train` extra"):
        export(Counting(), torch.rand(2, 3, 4), tmp_path / "a.onnx")
