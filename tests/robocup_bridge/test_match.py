"""`play` over real sockets, against a server that the test acts out."""

import contextlib
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from robocup_bridge import ProtocolError, ServerError, play
from robocup_bridge.connection import Address

BODY = b"(sense_body 7 (view_mode high normal) (stamina 8000 1) (speed 0))"


class StagedServer:
    def __init__(self, stack, policy):
        self._stack, self._policy = stack, policy
        self.door = self.open_port()
        self.address = "{}:{}".format(*self.door.getsockname())

    def open_port(self):
        port = self._stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        port.bind(("127.0.0.1", 0))
        port.settimeout(60)
        return port

    def start_team(self, players=1, patience_s=30, **options):
        pool = self._stack.enter_context(ThreadPoolExecutor())
        arguments = self._policy, self.address, "Us", players
        return pool.submit(play, *arguments, patience_s=patience_s, **options)

    def admit(self, answer=b"(init r 1 play_on)"):
        """Answer an `init` from a new port, as rcssserver does."""
        greeting, client = self.door.recvfrom(8192)
        assert greeting == b"(init Us (version 9))\0"
        seat = self.open_port()
        seat.connect(client)
        seat.send(answer)
        if answer.startswith(b"(init"):
            assert seat.recv(8192) == b"(score)\0"
        return seat


@pytest.fixture
def server(krislet):
    with contextlib.ExitStack() as stack:
        yield StagedServer(stack, krislet)


def test_a_player_joins_acts_reports_and_says_bye(server):
    steps = []
    result = server.start_team(on_step=steps.append)
    seat = server.admit()
    for datagram in (b"(see 7 ((", b"(novelty)", BODY, b"(see 7 ((b) 20 0))"):
        seat.send(datagram)
    assert seat.recv(8192).startswith(b"(dash ")
    for datagram in (b"(error oops)", b"(score 7 2 1)", b"(hear 9 referee time_over)"):
        seat.send(datagram)
    assert seat.recv(8192) == b"(bye)\0"
    assert result.result() == ("r", 9, "time_over", (1, 2), 1, ("oops",)) == steps[-1]


def test_a_datagram_from_another_port_is_not_heard(server):
    result = server.start_team()
    seat = server.admit()
    server.open_port().sendto(b"(hear 1 referee time_over)", seat.getpeername())
    seat.send(b"(hear 2 referee time_over)")
    assert result.result().time == 2


def test_a_refusal_is_explained_and_those_who_had_joined_leave(server):
    result = server.start_team(players=2)
    first = server.admit()
    server.admit(b"(error no_more_player_or_goalie_or_illegal_client_version)")
    with pytest.raises(ServerError, match="The team is full"):
        result.result()
    assert first.recv(8192) == b"(bye)\0"


def test_an_interrupted_team_says_bye(server):
    def interrupt(state):
        raise KeyboardInterrupt

    result = server.start_team(on_step=interrupt)
    seat = server.admit()
    seat.send(BODY)
    assert seat.recv(8192) == b"(bye)\0"
    assert isinstance(result.exception(), KeyboardInterrupt)


def test_a_server_that_falls_silent_is_given_up_with_the_score_so_far(server):
    result = server.start_team(patience_s=2)
    server.admit().send(b"(hear 40 referee goal_l_1)")
    with pytest.raises(ServerError, match="went away at cycle 40, with the score 1-0"):
        result.result()


def test_a_server_that_does_not_answer_is_named(server):
    with pytest.raises(ServerError, match=f"No soccer server answered at {server.address}"):
        server.start_team(patience_s=0.1).result()


def test_a_teams_name_cannot_carry_a_command(server, krislet):
    with pytest.raises(ProtocolError, match="1 to 15 letters"):
        play(krislet, server.address, team="Us)(bye")


@pytest.mark.parametrize(
    ("text", "address"),
    [("pitch", ("pitch", 6000)), ("pitch:7", ("pitch", 7)), (":7", ("127.0.0.1", 7))],
)
def test_an_address_may_leave_out_its_host_or_port(text, address):
    assert Address.parse(text) == address


@pytest.mark.parametrize("text", ["a:b", "a:70000", "a:0", "udp://a:1"])
def test_a_malformed_address_is_refused(text):
    with pytest.raises(ServerError, match="HOST:PORT"):
        Address.parse(text)
