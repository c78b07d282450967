"""These start a real Ray cluster, on the loopback interface."""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from playsense.errors import UsageError
from playsense.experiments.hearing.protocol import Protocol
from playsense.experiments.runner import carry_out, finished_among
from playsense.experiments.settings import Workplace

# Ray reads these as it is imported. Without the first, it looks for the way out of this machine.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))
ray = pytest.importorskip("ray")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module")
def cluster():
    with tempfile.TemporaryDirectory() as home:  # A short path, as the names of sockets must be.
        # With no such file, Ray asks the clouds' metadata hosts where it is, statistics or not.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        port = free_port()
        options = (
            f"start --head --block --node-ip-address 127.0.0.1 --port {port} --temp-dir {home} "
            "--num-cpus 1 --num-gpus 0 --object-store-memory 80000000 "
            "--include-dashboard false --disable-usage-stats"
        )
        environment = {**os.environ, "HOME": home, "PYTHONPATH": str(Path(__file__).parent)}
        environment["TMPDIR"] = home
        environment["RAY_worker_niceness"] = "0"  # At its usual 15, a busy machine starves it.
        command = [sys.executable, "-u", "-m", "ray.scripts.scripts", *options.split()]
        head = psutil.Popen(command, cwd=home, env=environment, stdout=subprocess.PIPE, text=True)
        try:
            assert any("--block" in line for line in head.stdout), "Ray did not start"
            yield f"127.0.0.1:{port}", head
        finally:
            for process in [*head.children(recursive=True), head]:
                process.kill()
            head.communicate()


def test_files_travel_both_ways_and_errors_come_home(cluster, toy, tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(name)
    runs = [toy(seed=seed, inputs=(tmp_path / "a", tmp_path / "b")) for seed in range(2)]
    on_ray = Workplace(tmp_path / "ray", ray=cluster[0])
    with pytest.raises(UsageError, match="negative"):
        carry_out([toy(seed=0, scale=-1), *runs], on_ray)
    here = carry_out(runs, Workplace(tmp_path / "here", jobs=1))
    for theirs, ours in zip(finished_among(runs, on_ray), here, strict=True):
        assert theirs.result["number"] == ours.result["number"]
        assert (theirs.folder / "joined").read_text() == "ab"
        assert not (theirs.folder / "scratch").exists()
        assert not any(Path(path).is_relative_to(tmp_path) for path in theirs.result["paths"])


def test_ctrl_c_finishes_the_runs_under_way_and_starts_no_more(cluster, toy, tmp_path, monkeypatch):
    def interrupted(*_, **__):
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(ray, "wait", interrupted)
    runs, where = [toy(seed=0), toy(seed=1)], Workplace(tmp_path, jobs=1, ray=cluster[0])
    with pytest.raises(KeyboardInterrupt):
        carry_out(runs, where)
    assert [done.run for done in finished_among(runs, where)] == runs[:1]


def test_a_training_whose_worker_is_killed_ends_as_it_does_here(cluster, tmp_path, wait_until):
    address, head = cluster
    protocol = Protocol(
        conditions=["pitch"], goals=["fixed"], seeds=range(1), steps=1200, episodes=2
    )

    def kill_the_worker_in_mid_run():
        engine = wait_until(
            lambda: next((p for p in head.children(recursive=True) if is_engine(p)), None)
        )
        wait_until(lambda: any(Path(head.cwd()).glob("playsense-*/run/events.*")))  # It trains.
        engine.parent().kill()
        wait_until(lambda: not is_engine(engine))

    with ThreadPoolExecutor() as thread:
        killing = thread.submit(kill_the_worker_in_mid_run)
        theirs = protocol.carry_out(Workplace(tmp_path / "ray", ray=address))
        killing.result()
    assert theirs == protocol.carry_out(Workplace(tmp_path / "here"))
    one, other = (path.read_bytes() for path in tmp_path.glob("*/runs/pitch-*/policy.onnx"))
    assert one == other


def is_engine(process):
    try:
        return process.name() == "vizdoom" and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    "address", ["127.0.0.1:{}", "ray://127.0.0.1:{}", "http://127.0.0.1", ":", ""]
)
def test_an_address_with_no_cluster_is_refused(toy, tmp_path, address):
    with pytest.raises(UsageError, match="No Ray cluster answered"):
        carry_out([toy(seed=0)], Workplace(tmp_path, ray=address.format(free_port())))
