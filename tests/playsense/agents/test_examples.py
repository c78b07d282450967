import runpy
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[3] / "examples"

WITH_THREE_PACKAGES = """
import runpy, sys
for name in ("playsense", "hearing_plugin", "onnx_policy", "torch", "onnx", "gymnasium", "cv2"):
    sys.modules[name] = None
sys.argv = ["", "basic.onnx"]
runpy.run_path({!r}, run_name="__main__")
"""


def test_the_export_of_one_example_is_played_by_the_other(
    tmp_path, monkeypatch, capsys, run_python
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["", "--steps", "64", "--episodes", "1"])
    runpy.run_path(str(EXAMPLES / "export_sb3_agent.py"), run_name="__main__")
    assert "mean reward" in capsys.readouterr().out
    result = run_python(WITH_THREE_PACKAGES.format(str(EXAMPLES / "play_with_onnxruntime.py")))
    assert result.stdout.count("reward") == 3, result.stderr
