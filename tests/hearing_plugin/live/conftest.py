import contextlib
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import psutil
import pytest
from onnx import helper

from hearing_plugin.live.agents import RandomAgent
from hearing_plugin.live.game_setup import GameSetup
from onnx_policy import metadata

PLAIN_HOST = """
import sys, vizdoom
game = vizdoom.DoomGame()
game.load_config(vizdoom.scenarios_path + "/cig.cfg")
game.set_window_visible(False)
game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
game.add_game_args("-deathmatch " + sys.argv[1])
game.init()
for number, name in enumerate(sys.argv[2:]):
    if number:
        game.set_doom_map(name)
    while not game.is_episode_finished():
        game.advance_action()
game.close()
"""


class Witness(RandomAgent):
    """A random agent that notes how it is called."""

    def __init__(self, **setup):
        buttons = ["ATTACK", "MOVE_FORWARD", "TURN_LEFT_RIGHT_DELTA"]
        super().__init__(GameSetup(**{"buttons": buttons, **setup}), seed=0)
        self.lives = []

    def reset(self):
        self.lives.append([])

    def decide(self, observation):
        self.lives[-1].append(observation)
        return super().decide(observation)


@pytest.fixture
def witness():
    return Witness


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, private_temp, engines):
    """An empty working folder. The test must leave no engine and no temporary file."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    yield tmp_path / "work"
    assert not engines()
    assert not list(private_temp.iterdir())


@pytest.fixture
def port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def plain_host(tmp_path, port, engines, wait_until):
    """Starts a ViZDoom script that knows nothing of this project. Returns a way to kill it."""
    hosts, instances = [], []

    def kill():
        with contextlib.suppress(ProcessLookupError):
            os.killpg(hosts[0].pid, signal.SIGKILL)

    def start(arguments, *maps, players=2):
        arguments = f"-host {players} -port {port} {arguments}"
        command = [sys.executable, "-c", PLAIN_HOST, arguments, "map01", *maps]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
        hosts.append(subprocess.Popen(command, cwd=tmp_path, process_group=0, **streams))
        # With its port open, it has its message queues too.
        wait_until(lambda: any(psutil.Process(pid).net_connections("udp") for pid in engines()))
        arguments = psutil.Process(engines()[0]).cmdline()
        instances.append(arguments[arguments.index("+viz_instance_id") + 1])
        return kill

    yield start
    for host in hosts:
        kill()
        host.wait()
        for instance in instances:
            for leftover in Path("/dev/shm").glob(f"ViZDoom*{instance}"):
                leftover.unlink()
        wait_until(lambda: not engines())


@pytest.fixture
def policy_file(tmp_path):
    """Writes a policy that takes these inputs, and always holds the same buttons."""

    def write(inputs, values, **about):
        def value(name, shape, dtype):
            kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
            return helper.make_tensor_value_info(name, kind, ["batch", *shape])

        constant = onnx.numpy_helper.from_array(np.float32([values]))
        graph = helper.make_graph(
            [helper.make_node("Constant", [], ["buttons"], value=constant)],
            "steady",
            [value(name, *spec) for name, spec in inputs.items()],
            [value("buttons", [len(values)], np.float32)],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=10)
        helper.set_model_props(model, metadata.dump({"game": "doom", **about}))
        onnx.save(model, tmp_path / "steady.onnx")
        return tmp_path / "steady.onnx"

    return write
