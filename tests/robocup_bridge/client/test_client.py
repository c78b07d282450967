"""`play` over real sockets, against a server that the test acts out."""

import contextlib
import random
import selectors
import socket
import threading
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest

from robocup_bridge import ProtocolError, Rules, ServerError, play
from robocup_bridge.address import Address
from robocup_bridge.server import Server, kick_off
from robocup_bridge.server.seat import Seat
from robocup_bridge.simulator.state import DASHES, KICKS

BODY = b"(sense_body 7 (view_mode high normal) (stamina 8000 1) (speed 0))"


class StagedServer:
    def __init__(self, stack, policy):
        self._stack, self._policy = stack, policy
        self._admitted = set()
        self.door = self.open_port()
        self.address = "{}:{}".format(*self.door.getsockname())

    def open_port(self, host="127.0.0.1"):
        port = self._stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        port.bind((host, 0))
        port.settimeout(60)
        return port

    def start_team(self, players=1, patience_s=30, **options):
        pool = self._stack.enter_context(ThreadPoolExecutor())
        arguments = self._policy, self.address, "Us", players
        return pool.submit(play, *arguments, patience_s=patience_s, **options)

    def admit(self, answer=b"(init r 1 play_on)", expected=b"(init Us (version 9))\0"):
        """Answer an `init` from a new port, or refuse it from the door, as rcssserver does."""
        client = None
        while client is None or client in self._admitted:  # A slow answer gets a second greeting.
            greeting, client = self.door.recvfrom(8192)
        self._admitted.add(client)
        assert greeting == expected
        if answer.startswith(b"(error"):
            return self.door.sendto(answer, client)
        seat = self.open_port()
        seat.connect(client)
        seat.send(answer)
        if answer.startswith(b"(init"):
            assert seat.recv(8192) == b"(score)\0"
        return seat


class BadNetwork:
    """A relay to a server that, once the team is seated, loses, repeats and delays datagrams."""

    def __init__(self, server):
        self.mishaps, self.seated = Counter(), threading.Event()
        self._selector, self._random = selectors.DefaultSelector(), random.Random(0)
        self._server, self._stop = tuple(server), threading.Event()
        self._door = self._open(None)
        self.address = "{}:{}".format(*self._door.getsockname())
        self._thread = threading.Thread(target=self._relay)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._stop.set()
        self._thread.join()
        for key in self._selector.get_map().values():
            key.fileobj.close()

    def _open(self, client):
        port = socket.socket(type=socket.SOCK_DGRAM)
        port.bind(("127.0.0.1", 0))
        self._selector.register(port, selectors.EVENT_READ, client)
        return port

    def _relay(self):
        ports, seats, delayed = {}, {}, []
        while not self._stop.is_set():
            for key, _ in self._selector.select(0.05):
                datagram, sender = key.fileobj.recvfrom(8192)
                if key.data:
                    seats[key.data] = sender
                    send = partial(self._door.sendto, datagram, key.data)
                else:
                    ports[sender] = ports.get(sender) or self._open(sender)
                    send = partial(ports[sender].sendto, datagram, seats.get(sender, self._server))
                (fate,) = self._random.choices(["lost", "repeated", "late", None], [1, 4, 1, 194])
                if fate and self.seated.is_set():
                    self.mishaps[fate] += 1
                    delayed += [send] * (fate != "lost")
                    if fate != "repeated":
                        continue
                send()
                if delayed and self._random.random() < 0.2:
                    delayed.pop(0)()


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


@pytest.mark.parametrize(
    ("options", "wish", "place"),
    [({"number": 3}, b"", b"-12 14"), ({"goalie": True}, b" (goalie)", b"-50 0")],
)
def test_a_player_plays_the_part_asked_for_whatever_its_shirt(server, options, wish, place):
    result = server.start_team(**options)
    seat = server.admit(b"(init l 8 before_kick_off)", b"(init Us (version 9)%s)\0" % wish)
    seat.send(BODY)
    assert seat.recv(8192) == b"(move %s)\0" % place
    seat.send(b"(hear 9 referee time_over)")
    assert result.result().errors == ()


@pytest.mark.parametrize(
    ("options", "wish"),
    [({"number": 1}, b" (goalie)"), ({"number": 11}, b""), ({}, b"")],
)
def test_of_a_clones_processes_only_number_1_keeps_goal(
    server, krislet, monkeypatch, options, wish
):
    monkeypatch.setattr(krislet, "habits", replace(krislet.habits, goalie=11))
    result = server.start_team(**options)
    seat = server.admit(expected=b"(init Us (version 9)%s)\0" % wish)
    seat.send(b"(hear 9 referee time_over)")
    assert result.result().time == 9


def test_a_datagram_from_another_port_is_not_heard(server):
    result = server.start_team()
    seat = server.admit()
    server.open_port().sendto(b"(hear 1 referee time_over)", seat.getpeername())
    seat.send(b"(hear 2 referee time_over)")
    assert result.result().time == 2


def test_a_stranger_can_neither_seat_a_player_nor_refuse_it(server, far_host):
    result = server.start_team()
    _, client = server.door.recvfrom(8192)
    server.open_port(far_host).sendto(b"(init l 5 time_over)", client)
    server.open_port().sendto(b"(error no_more_team)", client)
    seat = server.open_port()
    for datagram in (b"(init r 1 play_on)", b"(hear 2 referee time_over)"):
        seat.sendto(datagram, client)
    assert result.result()[:2] == ("r", 2)


def test_an_answer_from_another_host_is_named_in_case_it_is_the_server(server, far_host):
    result = server.start_team(patience_s=0.5)
    server.open_port(far_host).sendto(b"(init l 5 play_on)", server.door.recvfrom(8192)[1])
    with pytest.raises(ServerError, match=f"{far_host} did"):
        result.result()


def test_a_team_waits_for_a_server_that_is_still_compiling(serve, monkeypatch, wait_until):
    asked, answer, rehearse, started = [], Seat.obey, Server._rehearse, Future()
    monkeypatch.setattr(Seat, "obey", lambda seat, data: asked.append(data) or answer(seat, data))

    def compile_slowly(server):
        arguments = "expert:krislet", str(server.address), "Us", 1
        started.set_result(pool.submit(play, *arguments, patience_s=1.5, on_step=stop_at_play))
        wait_until(lambda: asked.count(b"(score)\0") > 4 or started.result().done())
        rehearse(server)

    def stop_at_play(state):
        if state.decisions:
            raise KeyboardInterrupt

    monkeypatch.setattr(Server, "_rehearse", compile_slowly)
    monkeypatch.setattr(kick_off, "LONE_TEAM_WAIT", 2)
    with ThreadPoolExecutor() as pool:
        serve(rules=Rules(kick_off_wait=2))
        assert isinstance(started.result().exception(), KeyboardInterrupt)


def test_a_lost_greeting_is_sent_again_and_a_second_seat_is_given_back(server):
    result = server.start_team(patience_s=6)
    server.door.recvfrom(8192)
    seat, second = server.admit(), server.open_port()
    second.sendto(b"(init r 2 play_on)", seat.getpeername())
    assert second.recv(8192) == b"(bye)\0"
    seat.send(b"(hear 2 referee time_over)")
    assert result.result().time == 2


@pytest.mark.parametrize("lost", [0, 1])
def test_a_player_whose_answer_is_lost_tells_its_number_from_a_teammates(server, lost):
    result = server.start_team(players=2, patience_s=6)
    answers = [b"(init r 1 before_kick_off)", b"(init r 2 before_kick_off)"]
    answers[lost] = BODY
    seats = [server.admit(answer) for answer in answers]
    assert seats[lost].recv(8192) == b"(score)\0"
    seats[lost].send(BODY)
    assert [seat.recv(8192) for seat in seats] == [b"(move -10 0)\0", b"(move -12 -14)\0"]
    seats[0].send(b"(hear 9 referee time_over)")
    assert result.result()[:2] == ("r", 9)


def test_a_team_plays_a_match_out_through_a_bad_network(serve):
    server, running = serve(synchronous=True, rules=Rules(half_cycles=150, kick_off_wait=5))
    with BadNetwork(server.address) as network, ThreadPoolExecutor() as pool:
        arguments = "expert:striker", network.address, "Us", 2
        ours = pool.submit(play, *arguments, patience_s=20, on_step=lambda _: network.seated.set())
        assert network.seated.wait(60)
        play("expert:krislet", str(server.address), "Them", 1, patience_s=20)
        end = ours.result()
    running.result()
    assert min(network.mishaps.values()) >= 3
    assert len(network.mishaps) == 3
    assert (end.time, end.play_mode, end.errors) == (300, "time_over", ())
    assert end.goals == tuple(server.simulator.matches["goals"][0])
    counts = server.simulator.player(0, 1)["counts"][0]
    assert counts[DASHES] > 200
    assert counts[KICKS] > 0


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
    [("pitch", ("pitch", 6000)), ("pitch:7", ("pitch", 7)), (" :7 ", ("127.0.0.1", 7))],
)
def test_an_address_may_leave_out_its_host_or_port(text, address):
    assert Address.parse(text) == address


@pytest.mark.parametrize("text", ["a:b", "a:70000", "a:0", "udp://a:1", "a@b", "[::1]:7", "a\x1bb"])
def test_a_malformed_address_is_refused(text):
    with pytest.raises(ServerError, match="HOST:PORT"):
        Address.parse(text)
