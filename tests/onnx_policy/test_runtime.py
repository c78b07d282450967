import multiprocessing
import operator
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import onnx
import psutil
import pytest

from onnx_policy import Policy, PolicyError, TensorSpec


def test_the_file_says_what_it_takes_and_how_it_is_played(policy_file):
    policy = Policy(policy_file)
    assert policy.metadata == {"game": "doom", "frame_skip": 4, "format_version": 1}
    assert policy.inputs["screen"] == TensorSpec((2, 2), np.uint8)
    assert policy.outputs["scores"] == TensorSpec((3,), np.float32)
    with pytest.raises(PolicyError, match="is a doom policy"):
        policy.require_game("soccer")


def test_playing_needs_no_torch(policy_file, run_python):
    code = f"import sys, onnx_policy; onnx_policy.Policy({str(policy_file)!r});"
    assert run_python(code + "print('torch' in sys.modules)").stdout == "False\n"


def test_playing_starts_no_telemetry(policy_file, run_python, tmp_path, monkeypatch):
    for variable in ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME", "CI"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert run_python(f"import onnx_policy as o; o.Policy({str(policy_file)!r})").returncode == 0
    assert not list(tmp_path.iterdir())  # It would have stored an identifier of this machine.


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda x: {"screen": x["screen"]}, "needs an input called 'audio'"),
        (lambda x: {**x, "audio": x["audio"] / 2}, r"int16 \(batch, 3\), not float64"),
        (lambda x: {**x, "screen": x["screen"][0]}, r"uint8 \(batch, 2, 2\), not uint8 \(2, 2\)"),
        (lambda x: {**x, "audio": x["audio"][:2]}, "same batch size"),
        (lambda x: x["screen"], "dict of arrays"),
        (lambda x: {**x, "audio": x["audio"].tolist()}, "NumPy array, .* not a list"),
        (lambda x: {name: array[:0] for name, array in x.items()}, "empty"),
    ],
)
def test_a_wrong_input_is_named(policy_file, observations, spoil, message):
    policy = Policy(policy_file)
    policy(observations(3))
    with pytest.raises(PolicyError, match=message):
        policy(spoil(observations(3)))


@pytest.mark.parametrize("keep", [0, 10, -10])
def test_a_file_cut_short_is_refused(policy_file, tmp_path, keep):
    (tmp_path / "a.onnx").write_bytes(policy_file.read_bytes()[:keep])
    with pytest.raises(PolicyError, match="damaged"):
        Policy(tmp_path / "a.onnx")


@pytest.mark.parametrize("word", [b"doom", b"audio", b"batch"])
def test_a_file_with_damaged_text_is_refused(policy_file, tmp_path, word):
    (tmp_path / "a.onnx").write_bytes(policy_file.read_bytes().replace(word, b"\xff" * len(word)))
    with pytest.raises(PolicyError, match="damaged"):
        Policy(tmp_path / "a.onnx")


@pytest.mark.parametrize(
    ("properties", "message"),
    [
        ({}, "not a policy"),
        ({"playsense": "[]"}, "metadata .* is damaged"),
        ({"playsense": '{"format_version": 2}'}, "Upgrade"),
        ({"playsense": "[" * 100_000}, "metadata .* is damaged"),
        ({"playsense": '{"format_version": NaN}'}, "no format version"),
        ({"playsense": '{"format_version": 1, "a": 1e999}'}, "too large"),
        ({"playsense": '{"format_version": 1, "a": ' + "[" * 32 + "]" * 32 + "}"}, "nested"),
        ({"playsense": '{"format_version": 1}' + " " * 2**24}, "characters long"),
        ({"playsense": '{"format_version": 1, "noise": ["screen", "audio"]}'}, "no observation"),
    ],
)
def test_foreign_and_newer_files_are_refused(policy_file, tmp_path, properties, message):
    model = onnx.load(policy_file)
    onnx.helper.set_model_props(model, properties)
    onnx.save(model, tmp_path / "a.onnx")
    with pytest.raises(PolicyError, match=message):
        Policy(tmp_path / "a.onnx")


@pytest.mark.parametrize("option", [{"threads": 10**6}, {"seed": -1}, {"device": "tpu"}])
def test_a_senseless_option_is_refused_by_name(policy_file, option):
    with pytest.raises(PolicyError, match=next(iter(option))):
        Policy(policy_file, **option)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(PolicyError, match="no policy file"):
        Policy(tmp_path / "a.onnx")


def test_cuda_is_used_or_refused_and_never_quietly_replaced(policy_file, run_python, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = run_python(f"import onnx_policy as o; o.Policy({str(policy_file)!r}, device='cuda')")
    assert "PolicyError" in result.stderr


@pytest.mark.parametrize("hiding_place", ["weights", "node", "branch"])
def test_a_file_that_names_another_file_is_refused(
    policy_file, tmp_path, monkeypatch, hiding_place
):
    monkeypatch.chdir(tmp_path)
    model = onnx.load(policy_file)
    tensor = onnx.numpy_helper.from_array(np.float32([1, 2]), "outside")
    onnx.external_data_helper.set_external_data(tensor, "other.bin")
    (tmp_path / "other.bin").write_bytes(tensor.raw_data)
    tensor.ClearField("raw_data")
    node = onnx.helper.make_node("Constant", [], ["outside"], value=tensor)
    if hiding_place == "branch":
        branch = onnx.helper.make_graph([node], "branch", [], [onnx.ValueInfoProto(name="outside")])
        node = onnx.helper.make_node("If", ["yes"], ["out"], then_branch=branch, else_branch=branch)
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.array(True), "yes"))
    if hiding_place == "weights":
        model.graph.initializer.append(tensor)
    else:
        model.graph.node.append(node)
    (tmp_path / "a.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(PolicyError, match="in other files"):
        Policy("a.onnx")


def test_a_mere_mention_of_a_location_is_no_obstacle(policy_file, tmp_path):
    model = onnx.load(policy_file)
    model.doc_string = "location"
    onnx.save(model, tmp_path / "a.onnx")
    assert Policy(tmp_path / "a.onnx").metadata["game"] == "doom"


def test_an_input_of_no_fixed_shape_is_refused(policy_file, tmp_path):
    model = onnx.load(policy_file)
    model.graph.input[1].type.tensor_type.shape.dim[1].dim_param = "samples"
    onnx.save(model, tmp_path / "a.onnx")
    with pytest.raises(PolicyError, match="fixed shape"):
        Policy(tmp_path / "a.onnx")


def test_a_spawned_worker_plays_it_though_the_file_is_gone(policy_file, observations, tmp_path):
    (tmp_path / "a.onnx").write_bytes(policy_file.read_bytes())
    policy = Policy(tmp_path / "a.onnx")
    (tmp_path / "a.onnx").unlink()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as workers:
        found = workers.submit(operator.call, policy, observations(3)).result(timeout=120)
    np.testing.assert_array_equal(found["scores"], policy(observations(3))["scores"])


def test_it_starts_no_threads_unless_asked(policy_file):
    def threads_started(**options):
        before = {thread.id for thread in psutil.Process().threads()}
        _kept = Policy(policy_file, "cpu", **options)
        return len({thread.id for thread in psutil.Process().threads()} - before)

    assert (threads_started(), threads_started(threads=3)) == (0, 2)


def test_a_broken_onnx_runtime_comes_with_its_remedy(run_python, tmp_path):
    (tmp_path / "onnxruntime.py").touch()  # As empty as after one of two packages is removed.
    assert "pip uninstall onnxruntime" in run_python("import onnx_policy").stderr


def test_a_damaged_weight_is_noticed(agent, policy_file, tmp_path):
    contents = bytearray(policy_file.read_bytes())
    contents[contents.index(agent.linear.weight.detach().numpy().tobytes())] ^= 1
    (tmp_path / "a.onnx").write_bytes(contents)
    with pytest.raises(PolicyError, match="not as it was written"):
        Policy(tmp_path / "a.onnx")
