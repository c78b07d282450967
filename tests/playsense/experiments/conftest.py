import importlib
import time
from pathlib import Path

import pytest


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return importlib.import_module("toy_runs").Toy


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 180
        while not (outcome := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return outcome

    return wait
