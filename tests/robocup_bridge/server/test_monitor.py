import contextlib
import socket

import pytest

from robocup_bridge import Rules
from robocup_bridge.game.play_modes import Mode
from robocup_bridge.protocol import sexpr
from robocup_bridge.server import monitor as monitor_module
from robocup_bridge.server.door import MAX_MONITORS


@pytest.fixture
def connect(serve):
    """A function that sends a request to a server that waits for a monitor to kick off."""
    server, _ = serve(rules=Rules(kick_off_wait=10**6))
    with contextlib.ExitStack() as stack:

        def connect(request, host="127.0.0.1"):
            client = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            client.bind((host, 0))
            client.settimeout(60)
            client.sendto(request + b"\0", server.address)
            answer, port = client.recvfrom(8192)
            client.connect(port)
            return client, answer

        yield connect


def wait_for(client, part):
    for _ in range(600):
        if part in (datagram := client.recv(8192)):
            return sexpr.read(datagram.rstrip(b"\0").decode())[0]
    pytest.fail(f"{part} did not come")


@pytest.mark.parametrize(
    ("version", "lengths"),
    [
        (3, {"v": 2, "s": 3, "c": 11}),
        (4, {"v": 2, "s": 4, "c": 11}),
        (5, {"v": 2, "fp": 2, "s": 4, "c": 12}),
    ],
)
def test_a_monitor_gets_the_settings_and_then_each_cycle_in_its_version(connect, version, lengths):
    connect(b"(init Us (version 19))")
    monitor, answer = connect(b"(dispinit version %d)" % version)
    assert answer.startswith(b"(server_param ")
    _, time, mode, teams, _, *players = wait_for(monitor, b"(show ")
    assert (time, mode, teams) == ("0", ["pm", "1"], ["tm", "Us", "null", "0", "0"])
    assert [player[2] for player in players] == ["0x1"] + ["0x0"] * 21
    assert {tag: len(values) for tag, *values in players[0][9:]} == lengths


def test_a_monitor_kicks_off_gives_a_free_kick_and_drops_the_ball(connect):
    player, _ = connect(b"(init Us (version 19))")
    connect(b"(init Them (version 19))")
    monitor, _ = connect(b"(dispinit version 5)")
    for command, call, mode, ball in [
        (b"(dispstart)", b"kick_off_l", b"(pm 4)", (0, 0)),
        (b"(dispfoul 320 -80 -1)", b"free_kick_r", b"(pm 9)", (20, -5)),
        (b"(dispfoul 99999 16 0)", b"drop_ball", b"(pm 3)", (52.5, 1)),
    ]:
        monitor.send(b"(dispcard 1 1 red)\0")  # It is ignored.
        monitor.send(command + b"\0")
        assert wait_for(player, b"referee " + call)
        assert tuple(map(float, wait_for(monitor, mode)[4][1:3])) == ball


def test_a_monitor_on_another_machine_only_watches(connect, far_host, caplog, wait_until):
    connect(b"(init Us (version 19))")
    monitor, _ = connect(b"(dispinit version 5)", far_host)
    for command in (b"(dispstart)", b"(dispfoul 320 -80 -1)"):
        monitor.send(command)
    wait_until(lambda: "can only watch" in caplog.text, 10)
    assert [wait_for(monitor, b"(show ")[2] for _ in range(4)] == [["pm", "1"]] * 4


def test_a_monitor_beside_a_server_on_another_loopback_address_kicks_off(serve, far_host):
    server, _ = serve(host=far_host, rules=Rules(kick_off_wait=10**6))
    with socket.socket(type=socket.SOCK_DGRAM) as one, socket.socket(type=socket.SOCK_DGRAM) as two:
        for client, request in (one, b"(init Us)\0"), (two, b"(dispinit version 5)\0"):
            client.settimeout(60)
            client.sendto(request, server.address)
            _, port = client.recvfrom(8192)
        two.sendto(b"(dispstart)\0", port)
        assert wait_for(two, b"(pm 4)")


def test_monitors_that_cannot_be_served_are_told_so(connect, caplog):
    for request in (b"(dispinit)", b"(dispinit version 2)", b"(dispinit version -1)"):
        assert connect(request)[1] == b"(error illegal_client_version)\0"
    assert len(caplog.records) == 1  # A stranger could otherwise fill the log.
    first, *_ = (connect(b"(dispinit version 5)")[0] for _ in range(MAX_MONITORS))
    assert connect(b"(dispinit version 5)")[1] == b"(error no_more_monitor)\0"
    first.send(b"(dispbye)\0")
    assert any(b"server_param" in connect(b"(dispinit version 5)")[1] for _ in range(100))


def test_every_mode_that_lasts_can_be_shown():
    assert set(monitor_module._MODE_NUMBERS) == {mode for mode in Mode if mode <= Mode.TIME_OVER}
