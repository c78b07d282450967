import os
import subprocess
import sys

import pytest

FILES = {
    "__init__": "",
    "constants": "STEP = 1\n",
    "steps": """
from playsense_jit import kernel
from toy import constants

@kernel()
def step(x):
    return x + constants.STEP
""",
    "walks": """
from playsense_jit import kernel
from toy.steps import step

@kernel()
def walk(values, index):
    return step(values[index])
""",
    "unrelated": "",
}

PROGRAM = """
import numpy as np
from toy.walks import walk
try:
    print(walk(np.arange(10)[:5], {index}), walk(np.ones(9), 0), walk.stats.cache_hits.total())
except IndexError:
    print("IndexError")
"""


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "toy"
    folder.mkdir()
    for name, source in FILES.items():
        (folder / f"{name}.py").write_text(source)
    return folder


def run(package, index=0, before="", **environment):
    inherited = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    command = [sys.executable, "-B", "-c", before + PROGRAM.format(index=index)]
    options = {"cwd": package.parent, "env": inherited | environment, "text": True}
    return subprocess.check_output(command, **options).strip()


def test_a_kernel_is_kept_until_what_it_was_compiled_from_changes(package):
    assert run(package) == "1 2.0 0"
    (package / "unrelated.py").write_text("NEWS = 1\n")
    cut = min(package.glob("__pycache__/walks*.nbc"))
    cut.write_bytes(cut.read_bytes()[:1000])
    assert run(package) == "1 2.0 1"  # Of its two signatures, the damaged one is compiled again.
    (package / "constants.py").write_text("STEP = 7\n")
    assert run(package) == "7 8.0 0"
    assert run(package, index=6, NUMBA_BOUNDSCHECK="1") == "IndexError"


def test_kernels_run_where_no_folder_can_be_written(package):
    (package / "__pycache__").touch()  # Unlike permissions, a file in the way stops root too.
    blocked = str(package / "__pycache__")
    assert run(package, HOME=blocked, XDG_CACHE_HOME=blocked) == "1 2.0 0"


@pytest.mark.skipif(sys.platform == "win32", reason="it needs resource limits")
def test_kernels_run_when_the_disk_is_full(package):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert run(package, before=limit) == "1 2.0 0"
    assert not list(package.glob("__pycache__/*"))
