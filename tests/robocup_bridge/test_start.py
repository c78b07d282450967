import os
import subprocess
from pathlib import Path


def test_the_start_script_takes_a_host_with_its_port(tmp_path):
    (tmp_path / "playsense").write_text('#!/bin/sh\necho "$*"\n')
    (tmp_path / "playsense").chmod(0o755)
    start = [Path(__file__).parents[2] / "examples/start", "a.host:7000", tmp_path, "2"]
    ran = subprocess.check_output(start, env={"PATH": f"{tmp_path}:{os.defpath}"}, text=True)
    assert "--server a.host:7000 --team" in ran
