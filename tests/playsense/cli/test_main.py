import json
import os
import subprocess
import sys

import av

WITHOUT_TORCH = """
import sys

class NoTorch:
    def find_spec(name, *_):
        if name == "torch":
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, NoTorch)
from playsense.cli.main import main
"""


def test_help_waits_for_no_heavy_import(run_python):
    result = run_python(
        "import sys, atexit; from playsense.cli.main import main;"
        "heavy = {'torch', 'numba', 'vizdoom', 'onnxruntime', 'scipy', 'av'};"
        "atexit.register(lambda: print(heavy & set(sys.modules))); main(['--help'])"
    )
    assert "soccer" in result.stdout
    assert result.stdout.endswith("set()\n")


def test_training_without_torch_names_the_extra(run_python):
    result = run_python(WITHOUT_TORCH + "sys.exit(main(['doom', 'train']))")
    assert result.returncode == 2
    assert "`train` extra" in result.stderr


def test_a_name_that_needs_torch_names_the_extra(run_python):
    result = run_python(WITHOUT_TORCH + "from playsense import Cochlea")
    assert "Cochlea needs torch, from the `train` extra" in result.stderr


def test_it_tells_its_version(cli):
    assert cli.text("--version").startswith("playsense 0.")


def test_a_result_survives_a_narrow_encoding_and_a_closed_pipe():
    command = [sys.executable, "-m", "playsense", "policy", "bench", "maze", "--seconds", "0.01"]
    command += ["--batch-sizes", "1"]
    narrow = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert b"median \\xb5s" in subprocess.check_output(command, env=narrow)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert b"BrokenPipe" not in process.stderr.read()
    assert process.returncode == 0


def test_the_demo_runs_without_torch_and_writes_both_videos(run_python, tmp_path):
    result = run_python(WITHOUT_TORCH + "sys.exit(main(['demo', '--json']))")
    assert result.returncode == 0, result.stderr
    maze, soccer = json.loads(result.stdout).values()
    assert maze["hearing"]["success_rate"] > maze["muted"]["success_rate"] + 0.5
    assert soccer["goals"][0] > soccer["goals"][1]
    for video in (maze["video"], soccer["video"]):
        with av.open(tmp_path / video) as file:
            assert file.duration > 5 * av.time_base
    assert [path.name for path in tmp_path.iterdir()] == ["playsense-demo"]
