"""The logic round the GPU, with ONNX Runtime's CPU provider and a mock driver in its place.

These cannot show that CUDA itself works. tests/test_on_a_gpu.py does, where there is one.
"""

import ctypes
import gc
import threading
import types
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np
import onnx
import pytest
import torch

from onnx_policy import Policy, PolicyError, cuda, devices, gpu
from onnx_policy.binding import BoundSession
from onnx_policy.exporter import export
from onnx_policy.rewriting import without_atan
from onnx_policy.sessions import CPU, CUDA, open_session


class BoundOnCpu(BoundSession):
    def __init__(self, session, inputs, outputs, device, host_bytes):
        super().__init__(session, inputs, outputs, "cpu", lambda count: np.empty(count, np.uint8))


@pytest.fixture
def stand_in(monkeypatch):
    def open_on_cpu(model, provider, settings, batch_size=None):
        return open_session(model, batch_size=batch_size)

    monkeypatch.setattr(cuda, "require_cuda", lambda: None)
    monkeypatch.setattr(gpu, "open_session", open_on_cpu)
    monkeypatch.setattr(gpu, "BoundSession", BoundOnCpu)


@pytest.fixture
def play(stand_in, policy_file, observations):
    """A function that checks the answers at some batch sizes, and says where a graph gave them."""

    def run(*sizes):
        bound, plain = Policy(policy_file, "cuda"), Policy(policy_file, "cpu")
        batches = [observations(size, seed) for seed, size in enumerate(sizes)]
        answers = [(bound(batch), bound.uses_cuda_graph) for batch in batches]
        for batch, (found, _) in zip(batches, answers, strict=True):
            np.testing.assert_allclose(found["scores"], plain(batch)["scores"], atol=1e-6)
            np.testing.assert_array_equal(found["action"], plain(batch)["action"])
        return [is_graph for _, is_graph in answers]

    return run


def test_bound_buffers_follow_new_inputs_and_sizes_and_spare_earlier_answers(play):
    assert all(play(1, 1, 11, 1, 64, 11, 11))


def test_batch_sizes_past_the_limit_run_with_no_graph(play, monkeypatch):
    monkeypatch.setattr(gpu, "MAX_GRAPHS", 2)
    assert play(1, 2, 3, 2) == [True, True, False, True]


def test_a_graph_that_replays_stale_inputs_is_not_used(play, monkeypatch):
    class Stale(BoundOnCpu):
        def __call__(self, feed):
            (feeds := vars(self).setdefault("feeds", [])).append(feed)
            return super().__call__(feeds[:3][-1])  # As on a GPU, the third run is captured.

    monkeypatch.setattr(gpu, "BoundSession", Stale)
    assert not any(play(1, 1, 5))


def test_auto_keeps_the_faster_device_for_each_batch_size(
    stand_in, policy_file, observations, monkeypatch
):
    timed = []

    def clock(call, seconds):  # The CPU is timed first, and takes a second a row.
        timed.append(len(call()[0]))
        return [timed[-1] if len(timed) % 2 else 10]

    monkeypatch.setattr(devices, "durations", clock)
    policy = Policy(policy_file)
    used = [policy(observations(size)) and policy.device for size in (1, 20, 5, 1, 256)]
    assert used == ["cpu", "cuda", "cpu", "cpu", "cuda"]
    assert timed == [1, 1, 20, 20, 5, 5]


def test_graphs_that_lost_to_the_cpu_do_not_count(stand_in, policy_file, observations, monkeypatch):
    clock = iter([1, 2] * 3 + [2, 1])
    monkeypatch.setattr(devices, "durations", lambda call, seconds: [next(clock)])
    monkeypatch.setattr(gpu, "MAX_GRAPHS", 2)
    policy = Policy(policy_file)
    for size in (2, 3, 64):
        policy(observations(size))
    assert policy.uses_cuda_graph


def test_auto_leaves_a_gpu_that_fails_at_some_size(
    stand_in, policy_file, observations, monkeypatch
):
    policy = Policy(policy_file, "cpu")
    monkeypatch.setattr(gpu.Gpu, "_fastest", lambda self, size: (lambda feed: 1 / 0, None))
    found = Policy(policy_file)(observations(3))
    np.testing.assert_array_equal(found["scores"], policy(observations(3))["scores"])


def test_another_thread_gets_a_checked_graph_of_its_own(
    stand_in, policy_file, observations, monkeypatch
):
    threads = []

    class Noting(BoundOnCpu):
        def __call__(self, feed):
            threads.append((self, threading.get_ident()))
            return super().__call__(feed)

    monkeypatch.setattr(gpu, "BoundSession", Noting)
    policy = Policy(policy_file, "cuda")
    with ThreadPoolExecutor(1) as worker:
        worker.submit(policy, observations(1)).result()
    assert len(set(threads)) == len(dict(threads)) == len(set(dict(threads).values())) == 2


def test_no_thread_uses_the_gpu_while_another_captures(stand_in, policy_file, observations):
    policy, batch = Policy(policy_file, "cuda"), observations(1)
    with ThreadPoolExecutor(1) as worker:
        worker.submit(policy, batch).result()
        with gpu._TURN:
            call = worker.submit(policy, batch)
            assert not wait([call], timeout=0.05).done
        call.result()


def test_a_provider_that_does_not_start_is_an_error(policy_file, monkeypatch):
    monkeypatch.setattr(cuda, "require_cuda", lambda: None)
    monkeypatch.setattr(gpu.cuda.ort.InferenceSession, "get_providers", lambda session: [CPU])
    with pytest.raises(PolicyError, match="could not run the policy on the GPU"):
        Policy(policy_file, "cuda")
    assert Policy(policy_file, "auto").device == "cpu"


def test_atan_is_replaced_by_operators_that_cuda_has(tmp_path):
    class Angle(torch.nn.Module):
        def forward(self, x):
            return {"once": x.atan(), "twice": x.atan().atan()}

    export(Angle(), torch.rand(2), tmp_path / "a.onnx")
    model = without_atan((tmp_path / "a.onnx").read_bytes())
    assert "Atan" not in {node.op_type for node in onnx.load_from_string(model).graph.node}
    slopes = np.float32([0, np.inf, *np.logspace(-8, 12, 500)])
    slopes = np.concatenate([slopes, -slopes])
    once, twice = open_session(model).run(None, {"x": slopes})
    np.testing.assert_allclose(once, np.arctan(slopes), rtol=1e-6)
    np.testing.assert_allclose(twice, np.arctan(np.arctan(slopes)), rtol=1e-6)


@pytest.fixture
def machine(monkeypatch):
    """A mock of a machine on which nothing is missing."""
    mock = types.SimpleNamespace(version=13000, status=0, missing=None, providers=[CUDA, CPU])
    mock.cuInit = lambda flags: mock.status
    mock.cuDriverGetVersion = lambda pointer: setattr(pointer._obj, "value", mock.version)

    def load(name, winmode=None):
        if mock.missing and mock.missing in name:
            raise OSError(name)
        return mock

    monkeypatch.setattr(ctypes, "CDLL", load)
    monkeypatch.setattr(cuda.ort, "cuda_version", "13.0")
    monkeypatch.setattr(cuda.ort, "get_available_providers", lambda: mock.providers)
    return mock


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"missing": cuda.DRIVER}, "Install the driver"),
        ({"status": 100}, "starts no GPU"),
        ({"version": 12040}, "for CUDA 12.4, and ONNX Runtime needs 13"),
        ({"providers": [CPU]}, "pip uninstall onnxruntime"),
        ({"missing": "cudnn"}, r"no \w*cudnn\S*9\S*\n.*pip install"),
    ],
)
def test_what_cuda_lacks_is_named_with_its_remedy(machine, fault, message):
    cuda.require_cuda()
    vars(machine).update(fault)
    with pytest.raises(PolicyError, match=message):
        cuda.require_cuda()


def test_pinned_memory_is_freed_with_its_last_view(machine):
    memory, freed = np.zeros(8, np.uint8), []
    machine.cuMemHostAlloc = lambda to, count, flags: setattr(to._obj, "value", memory.ctypes.data)
    machine.cuMemFreeHost = lambda address: freed.append(address.value)
    view = cuda.pinned_bytes(8)[4:]
    view[:] = 7
    assert (memory.sum(), freed) == (28, [])
    del view
    gc.collect()
    assert freed == [memory.ctypes.data]
