import json

from hearing_plugin import openal

DOCTOR = "from playsense.cli.main import main; raise SystemExit(main(['doctor', '--json']))"


def test_a_missing_extra_gets_a_remedy_and_is_no_failure(cli, monkeypatch):
    monkeypatch.setattr(openal, "is_installed", lambda: False)
    report = cli.json("doctor")
    assert "libopenal1" in report["OpenAL"]["remedy"]
    assert "CPUExecutionProvider" in report["Providers"]["found"]
    assert report["ONNX Runtime"]["remedy"] is None
    assert "torch 2." in report["The `train` extra"]["found"]


def test_two_onnxruntime_packages_are_named(run_python, tmp_path):
    rival = tmp_path / "onnxruntime_openvino-1.0.dist-info"
    rival.mkdir()
    (rival / "METADATA").write_text("Name: onnxruntime-openvino\nVersion: 1.0\n")
    (rival / "top_level.txt").write_text("onnxruntime\n")
    result = run_python(DOCTOR)
    finding = json.loads(result.stdout)["ONNX Runtime"]
    assert " and onnxruntime-openvino 1.0" in finding["found"]
    assert (result.returncode, "pip uninstall" in finding["remedy"]) == (1, True)


def test_it_still_reports_when_onnxruntime_does_not_import(run_python, tmp_path):
    (tmp_path / "onnxruntime.py").touch()
    result = run_python(DOCTOR)
    assert "pip uninstall" in json.loads(result.stdout)["ONNX Runtime"]["remedy"]
    assert result.returncode == 1
