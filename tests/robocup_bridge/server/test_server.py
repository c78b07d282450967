"""Where the built-in server has its own ways."""

import contextlib
import socket
import time

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from robocup_bridge import Rules, Simulator, parse
from robocup_bridge.habits import Habits
from robocup_bridge.protocol.body import SenseBody
from robocup_bridge.protocol.replies import ErrorReply, Hear, Joined, Score, Think
from robocup_bridge.server import kick_off
from robocup_bridge.server import server as server_module
from robocup_bridge.server.seat import Seat
from robocup_bridge.simulator.rules import TACKLE_CYCLES


@pytest.fixture
def client():
    with socket.socket(type=socket.SOCK_DGRAM) as client:
        client.bind(("127.0.0.1", 0))
        client.settimeout(60)
        yield client


@pytest.fixture
def join(serve):
    with socket.socket(type=socket.SOCK_DGRAM) as one, socket.socket(type=socket.SOCK_DGRAM) as two:

        def join(**options):
            server, running = serve(**options)
            for client, team in ((one, b"One"), (two, b"Two")):
                client.settimeout(60)
                client.sendto(b"(init %s (version 19))\0" % team, server.address)
            return server, running, [(client, client.recvfrom(8192)[1]) for client in (one, two)]

        yield join


def next_of(kind, client):
    return next(m for m in iter(lambda: parse(client.recv(8192)), None) if isinstance(m, kind))


def test_a_player_who_has_tackled_is_told_for_how_long_it_lies(join):
    _, _, [(client, port), _] = join()
    client.sendto(b"(tackle 0)\0", port)
    told = (next_of(SenseBody, client).tackling.expires_in for _ in range(600))
    first = next(filter(None, told))
    assert (first, next(told)) == (TACKLE_CYCLES, TACKLE_CYCLES - 1)


def test_a_command_that_is_left_out_is_answered_as_unsupported(join):
    server, _, [(client, port), _] = join()
    assert server.address.host == "127.0.0.1"
    for command, name in {
        b'(say "hi")': "say",
        b"(pointto 5 0)": "pointto",
        b"(attentionto our 2)": "attentionto",
        b"(change_focus 1 1)": "change_focus",
        b"(dash (l 10 0) (r 50 0))": "two_legged_dash",
        b"(dash (l 10 0))": "two_legged_dash",
        b"(compression 6)": "compression",
        b"(gaussian_see)": "gaussian_see",
        b"(clang (ver 7 8))": "clang",
        b"(ear (off opp))": "ear",
    }.items():
        client.sendto(command + b"\0", port)
        assert next_of(ErrorReply, client).reason == f"unsupported_command_{name}"


def test_a_repeated_init_gets_the_same_seat(join):
    server, _, [(client, _), _] = join()
    client.sendto(b"(init One (version 19))\0", server.address)
    assert next_of(Joined, client).number == 1
    assert server.simulator.matches["players"]["present"].sum() == 2


def test_before_the_kick_off_a_team_that_leaves_gives_up_its_side_and_numbers(join):
    server, _, [(one, port), (two, _)] = join(rules=Rules(kick_off_wait=1000))
    one.sendto(b"(bye)\0", port)
    while server.simulator.player(0, 1)["present"]:
        two.recv(8192)
    one.sendto(b"(init Three (version 19))\0", server.address)
    assert next_of(Joined, one) == Joined("l", 1, "before_kick_off")
    assert server.teams == ["Three", "Two"]


def test_the_match_ends_when_all_have_left_with_or_without_a_word(join):
    server, running, [(one, port), (two, _)] = join(rules=Rules(kick_off_wait=2))
    while b"kick_off_l" not in one.recv(8192):
        pass
    one.sendto(b"(bye)\0", port)
    two.close()
    running.result(timeout=60)
    assert server.simulator.matches["time"] < 3000


def test_only_a_players_own_machine_can_take_its_seat_again(join, far_host, wait_until):
    server, _, [(one, port), _] = join(rules=Rules(kick_off_wait=1000))
    one.sendto(b"(bye)\0", port)
    wait_until(lambda: not server.simulator.player(0, 1)["present"])
    with socket.socket(type=socket.SOCK_DGRAM) as stranger:
        stranger.bind((far_host, 0))
        stranger.settimeout(60)
        stranger.sendto(b"(reconnect One 1)\0", server.address)
        assert parse(stranger.recv(8192)) == ErrorReply("player_joined_from_another_host")


def test_a_stray_init_does_not_start_a_match(serve, client, monkeypatch):
    monkeypatch.setattr(kick_off, "LONE_TEAM_WAIT", 2)
    server, _ = serve(rules=Rules(kick_off_wait=2))
    client.sendto(b"(init Stray (version 19))\0", server.address)
    _, port = client.recvfrom(8192)
    assert [next_of(SenseBody, client).time for _ in range(6)] == [0] * 6
    client.sendto(b"(move -5 0)\0", port)
    assert next_of(Hear, client).text == "kick_off_l"


def test_a_lone_player_that_is_slow_to_speak_does_not_shorten_a_long_wait(serve, client):
    server, _ = serve(rules=Rules(kick_off_wait=10**6))
    client.sendto(b"(init Slow (version 19))\0", server.address)
    next_of(SenseBody, client)
    assert server.simulator.matches["countdown"][0] > 10**5


def test_a_synchronous_match_waits_only_once_for_a_stray_init(join, monkeypatch):
    monkeypatch.setattr(server_module, "_MOST_MISSED", 10**6)
    monkeypatch.setattr(server_module, "_DONE_WAIT_S", 0.3)
    _, running, [(one, port), _] = join(synchronous=True, rules=Rules(500, kick_off_wait=1))
    one.settimeout(0.05)
    deadline = time.monotonic() + 60  # Waiting in each cycle would take 300 s.
    while not running.done() and time.monotonic() < deadline:
        with contextlib.suppress(TimeoutError):
            next_of(Think, one)
            one.sendto(b"(done)\0", port)
    assert running.done()


def test_a_seed_fixes_the_play_however_long_the_second_team_takes_to_come(serve):
    def run(lateness, seed):
        server, _ = serve(synchronous=True, seed=seed, rules=Rules(kick_off_wait=2))
        with contextlib.ExitStack() as stack:
            one, two = (stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in "12")
            one.sendto(b"(init One (version 9))\0", server.address)
            one.connect(one.recvfrom(8192)[1])
            for cycle in range(lateness):
                next_of(Think, one)
                one.send(b"(done)\0" * (cycle < lateness - 1) or b"(move -20 0)\0")
            two.sendto(b"(init Two (version 9))\0", server.address)
            two.connect(two.recvfrom(8192)[1])
            one.send(b"(done)\0")
            for _ in range(20):
                for player in (one, two):
                    next_of(Think, player)
                place = server.simulator.player(0, 1)["position"][0]
                one.send(b"(dash 100)(done)\0")
                two.send(b"(done)\0")
            return place

    assert run(1, seed=1) == run(3, seed=1) != run(1, seed=2)


def test_one_datagram_gets_a_bounded_answer(join):
    _, _, [(client, port), _] = join()
    client.sendto(b"(score)" * 1000 + b"\0", port)
    assert next_of(ErrorReply | Score, client) == ErrorReply("illegal_command_form")


NUMBERS = st.floats(allow_nan=False, allow_infinity=False).map(repr)
COMMANDS = st.builds(
    lambda head, numbers: f"({head} {' '.join(numbers)})\0".encode(),
    st.sampled_from(["dash", "turn", "kick", "move", "catch", "turn_neck", "change_view", "x"]),
    st.lists(NUMBERS, min_size=1, max_size=2),
)


@example(datagrams=[b"(move 1.7e308 1.7e308)\0", b"(kick 1.7e308 1.7e308)\0"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(datagrams=st.lists(COMMANDS | st.binary(max_size=20), max_size=8))
def test_no_datagram_breaks_a_match(client, datagrams):
    simulator = Simulator(rules=Rules(kick_off_wait=4))
    simulator.join(0, 1, "Us", Habits(19), goalie=True)
    seat = Seat(simulator, 0, "127.0.0.1", client.getsockname())
    with seat.socket:
        for datagram in datagrams:
            seat.obey(datagram)
            seat.end_cycle()
            simulator.step()
            assert abs(seat.player["position"]) < 70
