import numpy as np
import onnx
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
    ],
)
def test_a_wrong_input_is_named(policy_file, observations, spoil, message):
    with pytest.raises(PolicyError, match=message):
        Policy(policy_file)(spoil(observations(3)))


@pytest.mark.parametrize("keep", [0, 10, -10])
def test_a_file_cut_short_is_refused(policy_file, tmp_path, keep):
    (tmp_path / "a.onnx").write_bytes(policy_file.read_bytes()[:keep])
    with pytest.raises(PolicyError, match="damaged"):
        Policy(tmp_path / "a.onnx")


@pytest.mark.parametrize(
    ("properties", "message"),
    [
        ({}, "not a policy"),
        ({"playsense": "[]"}, "metadata .* is damaged"),
        ({"playsense": '{"format_version": 2}'}, "Upgrade"),
    ],
)
def test_foreign_and_newer_files_are_refused(policy_file, tmp_path, properties, message):
    model = onnx.load(policy_file)
    onnx.helper.set_model_props(model, properties)
    onnx.save(model, tmp_path / "a.onnx")
    with pytest.raises(PolicyError, match=message):
        Policy(tmp_path / "a.onnx")


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(PolicyError, match="no policy file"):
        Policy(tmp_path / "a.onnx")


def test_cuda_is_used_or_refused_and_never_quietly_replaced(policy_file, run_python, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = run_python(f"import onnx_policy as o; o.Policy({str(policy_file)!r}, device='cuda')")
    assert "PolicyError" in result.stderr


def test_cuda_agrees_with_the_cpu(policy_file, observations):
    try:
        on_cuda = Policy(policy_file, device="cuda")
    except PolicyError as error:
        pytest.skip(str(error))
    expected = Policy(policy_file, device="cpu")(observations(5))["scores"]
    np.testing.assert_allclose(on_cuda(observations(5))["scores"], expected, atol=1e-4)
