"""Real engines, over loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import psutil
import pytest
import vizdoom

from hearing_plugin import HearingError, openal, play
from hearing_plugin.engine import process
from hearing_plugin.live import launch
from hearing_plugin.live.agents import PolicyAgent
from hearing_plugin.live.hearing_setup import HearingSetup
from onnx_policy import Policy
from playsense.doom.match_film import filming_match


@pytest.fixture
def runner(policy_file):
    inputs = {"screen": ((120, 160, 3), np.uint8)}
    return policy_file(inputs, [1, 3], buttons=["MOVE_FORWARD", "TURN_LEFT_RIGHT_DELTA"])


@pytest.fixture
def shared_memory(engines):
    """A function that gives a glob for what each running engine shares with its game."""

    def instance(pid):
        arguments = psutil.Process(pid).cmdline()
        return arguments[arguments.index("+viz_instance_id") + 1]

    return lambda: [f"ViZDoom*{instance(pid)}" for pid in engines()]


def is_left(patterns):
    return any(list(Path("/dev/shm").glob(pattern)) for pattern in patterns)


def test_it_follows_a_plain_host_through_a_map_change_to_the_end(plain_host, port, witness):
    plain_host("+timelimit 0.02 +name Plain", "map02")
    agent = witness(buttons=["TURN_LEFT"], hearing=HearingSetup(), game_variables=["WEAPON5"])
    result = play(agent, join=f"localhost:{port}", name="a b;quit")
    assert (result.episodes, result.ending, result.hearing) == (2, "host left", "ours")
    assert result.others == [("Plain", 0)]
    assert result.tics == pytest.approx(84, abs=10)
    # Only the first map hands out rocket launchers.
    assert [life[-1]["gamevariables"][0] for life in agent.lives] == [1, 0]


@pytest.mark.skipif(not openal.is_installed(), reason="the engine's audio needs OpenAL")
def test_where_positions_are_hidden_it_hears_the_engine(plain_host, port, witness):
    plain_host("+viz_nocheat 1 +timelimit 1")
    agent = witness(hearing=HearingSetup(source="both"))
    assert play(agent, join="127.0.0.1", port=port, minutes=0.03).hearing == "engine"
    assert any(observation["audio"].any() for life in agent.lives for observation in life)


def test_where_positions_are_hidden_one_that_never_heard_it_is_stopped(plain_host, port, witness):
    plain_host("+viz_nocheat 1 +timelimit 1")
    with pytest.raises(HearingError, match=r"viz_nocheat.*never heard the engine's audio"):
        play(witness(hearing=HearingSetup()), join="127.0.0.1", port=port)


def test_an_absent_host_is_given_up(monkeypatch, port, witness):
    monkeypatch.setattr(launch, "ANSWER_S", 0.5)
    with pytest.raises(HearingError, match=f"No host answered at 127.0.0.1:{port}"):
        play(witness(), join="127.0.0.1", port=port)


def test_a_users_game_joins_by_its_own_arguments(plain_host, port, witness):
    plain_host("+name Plain")
    game = vizdoom.DoomGame()
    game.add_game_args(f"-join 127.0.0.1 -port {port}")
    assert play(witness(), game, config="cig", minutes=0.005).others == [("Plain", 0)]


def test_a_host_that_dies_in_the_lobby_is_given_up(monkeypatch, plain_host, port, witness):
    kill_host, read = plain_host("", players=3), Path.read_bytes

    def read_and_kill(path):
        if (said := read(path)).count(b"Waiting for other players") > 15:
            monkeypatch.setattr(launch, "ANSWER_S", 0.5)
            kill_host()
        return said

    monkeypatch.setattr(Path, "read_bytes", read_and_kill)
    with pytest.raises(HearingError, match="No host answered"):
        play(witness(), join="127.0.0.1", port=port)
    assert launch.ANSWER_S == 0.5


def test_a_host_says_if_its_port_is_taken_or_nobody_comes(port, witness):
    with socket.socket(type=socket.SOCK_DGRAM) as other:
        other.bind(("127.0.0.1", port))
        with pytest.raises(HearingError, match=f"Port {port} is in use"):
            play(witness(), host=2, port=port)
    with pytest.raises(HearingError, match="had not all come after 1 s"):
        play(witness(), host=2, port=port, wait=1)


def test_a_host_that_dies_ends_the_match_with_its_results_and_video(
    monkeypatch, plain_host, port, runner, shared_memory
):
    kill_host, shared = plain_host("+timelimit 5"), []
    hosts = shared_memory()

    def on_step(step):
        if step.tic >= 20 and not shared:
            shared.extend(set(shared_memory()) - set(hosts))
            monkeypatch.setattr(process, "PATIENCE_S", 1)
            kill_host()

    agent = PolicyAgent(Policy(runner))
    with filming_match(Path("match.mp4"), agent) as film:
        result = play(agent, join="127.0.0.1", port=port, on_step=on_step, on_tic=film)
    assert result.ending == "connection lost"
    assert shared
    assert not is_left(shared)
    with av.open("match.mp4") as file:
        assert 15 < file.streams.video[0].frames <= result.tics
        assert file.streams.audio[0].layout.name == "stereo"


@pytest.mark.parametrize(
    ("stop", "is_playing"),
    [
        (lambda pid: os.killpg(pid, signal.SIGINT), True),
        (lambda pid: os.kill(pid, signal.SIGTERM), True),
        (lambda pid: os.kill(pid, signal.SIGTERM), False),
        (lambda pid: os.kill(pid, signal.SIGKILL), False),
        (lambda pid: os.killpg(pid, signal.SIGKILL), True),
    ],
    ids=["Ctrl-C", "SIGTERM", "SIGTERM in the lobby", "SIGKILL in the lobby", "SIGKILL to all"],
)
def test_a_signal_leaves_nothing_behind(
    stop, is_playing, runner, port, folder, engines, shared_memory, wait_until
):
    terms = "bots=1" if is_playing else f"host=2, port={port}"
    code = (
        f"import hearing_plugin as h; h.play({str(runner)!r}, {terms}, on_step=lambda _: print(1))"
    )
    command = [sys.executable, "-u", "-c", code]
    with subprocess.Popen(command, stdout=subprocess.PIPE, process_group=0) as run:
        try:
            assert run.stdout.readline() if is_playing else wait_until(engines)
            shared = shared_memory()
            assert is_left(shared)
            stop(run.pid)
            run.communicate(timeout=60)
        finally:
            run.kill()
    assert run.returncode != 0
    assert not is_left(shared)
    assert not list(folder.iterdir())


def test_eight_agents_start_at_once_in_one_folder(runner, port, folder):
    # The wait for the host is lengthened, since on a loaded machine it may be the last to start.
    code = (
        "import sys, hearing_plugin.live.launch as launch; launch.ANSWER_S = 100; "
        "from playsense.cli.main import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", code, "doom", "play", runner, "--json", f"--port={port}"]
    roles = [["--host=8", "--minutes=0.02"], *[["--join=127.0.0.1"]] * 7]
    runs = [subprocess.Popen([*command, *role], stdout=subprocess.PIPE) for role in roles]
    try:
        results = [json.loads(run.communicate(timeout=300)[0]) for run in runs]
    finally:
        for run in runs:
            run.terminate()
    assert [len(result["others"]) for result in results] == [7] * 8
    assert results[0]["tics"] >= 42
    assert not list(folder.iterdir())
