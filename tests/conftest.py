import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import hypothesis
import pytest

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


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


@pytest.fixture
def wait_until():
    """A function that waits for a condition, with a generous deadline against hangs."""

    def wait(condition, seconds=180):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "It never happened."
            time.sleep(0.02)
        return result

    return wait


@pytest.fixture
def full_disk():
    """A context in which no file can grow past so many bytes."""
    resource = pytest.importorskip("resource")

    @contextlib.contextmanager
    def full_at(size):
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    return full_at
