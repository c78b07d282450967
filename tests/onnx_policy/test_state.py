import numpy as np
import pytest
import torch

from onnx_policy import ExportError, Policy, PolicyError, TensorSpec
from onnx_policy.exporter import export

EXAMPLE = {"x": np.float32([[1, 2], [3, 4]])}


class WithGRU(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.gru = torch.nn.GRU(2, 4, num_layers=2, batch_first=True)
        self.first = {"memory": torch.zeros(2, 4)}

    def forward(self, x, memory):
        y, memory = self.gru(x[:, None], memory.transpose(0, 1).contiguous())
        return {"y": y[:, 0], "next_memory": memory.transpose(0, 1)}

    def whole(self, steps):
        return self.gru(steps.transpose(0, 1))[0].transpose(0, 1)


class WithLSTM(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = torch.nn.LSTM(2, 4)
        self.first = {"hidden": torch.rand(4), "cell": torch.zeros(4)}

    def forward(self, x, hidden, cell):
        y, (hidden, cell) = self.lstm(x[None], (hidden[None], cell[None]))
        return {"y": y[0], "next_hidden": hidden[0], "next_cell": cell[0]}

    def whole(self, steps):
        first = tuple(x.expand(1, steps.shape[1], 4) for x in self.first.values())
        return self.lstm(steps, first)[0]


class Total(torch.nn.Module):
    def forward(self, x, total):
        return {"y": total + x[:, 0], "next_total": total + x[:, 0]}


@pytest.fixture(scope="module")
def total_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("policy") / "total.onnx"
    export(Total(), EXAMPLE, path, state={"total": torch.zeros(())})
    return path


def add(policy, values, players=None):
    return policy({"x": np.float32([[value, 0] for value in values])}, players)["y"].tolist()


@pytest.mark.parametrize("kind", [WithGRU, WithLSTM])
def test_step_by_step_the_file_gives_what_torch_does_for_a_whole_sequence(kind, tmp_path):
    torch.manual_seed(0)
    module, steps = kind(), torch.randn(200, 5, 2)
    export(module, EXAMPLE, tmp_path / "a.onnx", state=module.first)
    policy = Policy(tmp_path / "a.onnx")
    found = [policy({"x": x.numpy()})["y"] for x in steps]
    np.testing.assert_allclose(found, module.whole(steps).detach(), atol=1e-5)


def test_state_is_no_business_of_the_caller(total_file):
    policy = Policy(total_file)
    assert (list(policy.inputs), list(policy.outputs), list(policy(EXAMPLE))) == (
        ["x"],
        ["y"],
        ["y"],
    )
    assert policy.state == {"total": TensorSpec((), np.float32)}


def test_each_player_keeps_its_own_state_in_any_company(total_file):
    policy = Policy(total_file)
    assert add(policy, [1, 10], ["a", "b"]) == [1, 10]
    assert add(policy, [10, 100, 1], ["b", "c", "a"]) == [20, 100, 2]
    assert add(policy, [1], ["a"]) == [3]
    assert add(policy, [100, 10], ["c", "b"]) == [200, 30]


def test_one_player_or_all_can_start_afresh(total_file):
    policy = Policy(total_file)
    add(policy, [1, 10, 100])
    policy.reset([0])
    policy.reset(np.flatnonzero([False, False, False]))
    with pytest.raises(PolicyError, match="a list of players"):
        policy.reset(1)
    assert add(policy, [1, 10, 100]) == [1, 20, 200]
    policy.reset()
    assert add(policy, [1, 10, 100]) == [1, 10, 100]


@pytest.mark.parametrize(("players", "message"), [([0], "each of the 2"), ([0, 0], "its own")])
def test_a_refused_call_loses_no_state(total_file, players, message):
    policy = Policy(total_file)
    add(policy, [1, 10])
    with pytest.raises(PolicyError, match=message):
        add(policy, [1, 10], players)
    assert add(policy, [1, 10]) == [2, 20]


def test_state_that_is_not_handed_on_is_refused(tmp_path):
    class Forgetful(torch.nn.Module):
        def forward(self, x, total):
            return x

    with pytest.raises(ExportError, match="'next_total'"):
        export(Forgetful(), EXAMPLE, tmp_path / "a.onnx", state={"total": torch.zeros(2)})
