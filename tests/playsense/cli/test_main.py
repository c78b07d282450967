import json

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
