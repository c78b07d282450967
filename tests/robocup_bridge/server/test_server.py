"""Where the built-in server has its own ways."""

import socket

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from robocup_bridge import Rules, Simulator, parse
from robocup_bridge.habits import Habits
from robocup_bridge.protocol.body import SenseBody
from robocup_bridge.protocol.replies import ErrorReply, Joined
from robocup_bridge.server.seat import Seat
from robocup_bridge.simulator.rules import TACKLE_CYCLES


@pytest.fixture(scope="module")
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


NUMBERS = st.floats(allow_nan=False, allow_infinity=False).map(repr)
COMMANDS = st.builds(
    lambda head, numbers: f"({head} {' '.join(numbers)})\0".encode(),
    st.sampled_from(["dash", "turn", "kick", "move", "catch", "turn_neck", "change_view", "x"]),
    st.lists(NUMBERS, min_size=1, max_size=2),
)


@example(datagrams=[b"(move 1.7e308 1.7e308)\0", b"(kick 1.7e308 1.7e308)\0"])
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
