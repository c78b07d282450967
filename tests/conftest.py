import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import hypothesis
import pytest

ROOT = Path(__file__).parent.parent

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def _cache_for_this_source():
    """Numba's cache misses changes to a kernel in another file, and to its bounds checking."""
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    for package in ("hearing_plugin", "robocup_bridge"):
        for path in sorted((ROOT / package).rglob("*.py")):
            digest.update(path.read_bytes())
    worker = os.environ.get("PYTEST_XDIST_WORKER", "gw0")  # Two that write at once can mix it up.
    return str(ROOT / ".numba_cache" / digest.hexdigest()[:16] / worker)


os.environ["NUMBA_CACHE_DIR"] = _cache_for_this_source()


@pytest.fixture
def private_temp(tmp_path, monkeypatch):
    """The folder in which this test and its child processes make their temporary files."""
    folder = tmp_path / "tëmp; files"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


@pytest.fixture
def engines(private_temp):
    """A function that lists the running engines that this test started."""
    if not Path("/proc").is_dir():
        pytest.skip("finding processes needs /proc")

    def is_ours(process):
        try:
            environment = (process / "environ").read_bytes().split(b"\0")
            name = (process / "comm").read_text()
        except OSError:
            return False
        return name.strip() == "vizdoom" and f"TMPDIR={private_temp}".encode() in environment

    return lambda: [int(p.name) for p in Path("/proc").glob("[0-9]*") if is_ours(p)]


@pytest.fixture
def run_python(tmp_path):
    """A function that runs code in a new interpreter, in an empty folder."""

    def run(code):
        command = [sys.executable, "-c", code]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)

    return run
