"""`play` on a real rcssserver, found on PATH, and against the Java Krislet in PLAYSENSE_KRISLET."""

import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from robocup_bridge import Dash, Kick, Rules, ServerError, Turn, play
from robocup_bridge.proxy import Proxy
from robocup_bridge.simulator.state import DASHES
from robocup_bridge.sources import find_sources, read_events


def official_score(server, folder):
    server.wait(timeout=60)
    return (folder / "log").read_text().partition("Score: ")[2].splitlines()[0]


def test_eleven_on_the_right_play_both_halves_in_synchronous_mode(start_server, krislet, tmp_path):
    server, address = start_server(
        synch_mode="true", auto_mode="true", half_time=60, connect_wait=60, game_over_wait=10
    )
    seated, calls = threading.Event(), []
    with ThreadPoolExecutor() as pool:
        left = pool.submit(play, krislet, address, "One", 1, on_step=lambda _: seated.set())
        assert seated.wait(60)
        right = play(krislet, address, "Eleven", 11, on_step=calls.append)

    assert (right.side, right.time, right.errors, left.result().errors) == ("r", 1200, (), ())
    assert any(state.play_mode == "before_kick_off" and state.time == 600 for state in calls)
    assert right.goals[1] > 0
    assert official_score(server, tmp_path) == "{} - {}".format(*right.goals)


@pytest.mark.skipif("PLAYSENSE_KRISLET" not in os.environ, reason="PLAYSENSE_KRISLET is not set")
def test_five_play_five_java_krislets_in_real_time(start_server, spawn, krislet, tmp_path):
    server, address = start_server(
        auto_mode="true", half_time=8, connect_wait=60, kick_off_wait=10, game_over_wait=10
    )
    host, port = address.split(":")
    for _ in range(5):
        classes = os.environ["PLAYSENSE_KRISLET"]
        spawn(["java", "-cp", classes, "Krislet", "-host", host, "-port", port], "java")
    result = play(krislet, address, "Learned", 5)

    assert (result.time, result.errors) == (160, ())
    assert result.decisions > 5 * 160 / 4
    assert official_score(server, tmp_path) == "{} - {}".format(*result.goals)
    assert "(Krislet3 5) connected" in (tmp_path / "log").read_text()


@pytest.mark.skipif("PLAYSENSE_KRISLET" not in os.environ, reason="PLAYSENSE_KRISLET is not set")
def test_java_krislets_play_on_the_built_in_server(serve, spawn):
    server, running = serve(rules=Rules(half_cycles=100, kick_off_wait=30))
    command = ["java", "-cp", os.environ["PLAYSENSE_KRISLET"], "Krislet"]
    command += ["-host", server.address.host, "-port", str(server.address.port), "-team"]
    krislets = [spawn([*command, team], "java") for team in ("One", "Two")]
    running.result(timeout=120)

    players = server.simulator.matches["players"][0, [0, 11]]
    assert server.simulator.matches["time"] == 200
    assert (players["counts"][:, DASHES] > 50).all()
    assert [krislet.poll() in (None, 0) for krislet in krislets] == [True, True]


def test_a_twelfth_player_is_told_that_the_team_is_full(start_server, krislet):
    _, address = start_server()

    def add_a_player(state):
        play(krislet, address, "Us", 1)

    with pytest.raises(ServerError, match="The team is full"):
        play(krislet, address, "Us", 11, on_step=add_a_player)


def test_a_server_that_dies_ends_the_match_with_an_error(start_server, krislet):
    server, address = start_server()
    with pytest.raises(ServerError, match="went away"):
        play(krislet, address, "Us", 3, on_step=lambda state: server.kill())


def test_through_the_proxy_the_recording_and_the_logs_agree(start_server, krislet, tmp_path):
    server, address = start_server(
        synch_mode="true", auto_mode="true", half_time=10, connect_wait=10**6, game_over_wait=10
    )
    with (
        Proxy(tmp_path / "recorded", address, port=0) as proxy,
        ThreadPoolExecutor() as pool,
        socket.socket(type=socket.SOCK_DGRAM) as monitor,
    ):
        pool.submit(proxy.run, lambda: server.poll() is not None)

        def kick_off(state):
            if state.play_mode == "before_kick_off":
                monitor.sendto(b"(dispstart)\0", seat)

        try:
            monitor.settimeout(60)
            monitor.sendto(b"(dispinit version 5)\0", proxy.address)
            _, seat = monitor.recvfrom(8192)
            result = play(krislet, str(proxy.address), "Us", 11, on_step=kick_off)
            server.wait(timeout=60)
        finally:
            server.kill()

    def commands(paths):
        events = (event for path in find_sources(paths) for event in read_events(path))
        sent = [event[1:] for event in events if isinstance(event.message, Dash | Turn | Kick)]
        return sorted(sent, key=lambda each: each[0])

    assert (result.time, result.errors) == (200, ())
    assert commands(tmp_path.glob("*.rcg")) == commands([tmp_path / "recorded"]) != []
