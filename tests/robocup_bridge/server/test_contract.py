"""What a client can count on, of the built-in server and of rcssserver alike."""

import contextlib
import re
import socket

import pytest

from robocup_bridge import Rules, parse
from robocup_bridge.address import Address
from robocup_bridge.percept import LANDMARKS, Kind
from robocup_bridge.protocol.body import SenseBody
from robocup_bridge.protocol.replies import (
    ErrorReply,
    Hear,
    Joined,
    Ok,
    Parameters,
    PlayerType,
    Rejoined,
    Score,
    ServerParameters,
    Think,
    WarningReply,
)
from robocup_bridge.protocol.see import See

HALF = 60
NO_PLACE = ErrorReply("no_more_player_or_goalie_or_illegal_client_version")


class Client:
    def __init__(self, server, greeting):
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.settimeout(60)
        self.socket.sendto(greeting.encode() + b"\0", server)
        answer, self.port = self.socket.recvfrom(8192)
        self.answer, self.texts, self.heard = parse(answer), [], []

    def send(self, text):
        self.socket.sendto(text.encode() + b"\0", self.port)

    def await_think(self):
        while not isinstance(message := parse(text := self.socket.recv(8192)), Think):
            self.texts.append(text.decode())
            self.heard.append(message)

    def all(self, kind):
        return [message for message in self.heard if isinstance(message, kind)]

    def calls(self):
        return [(heard.time, heard.text) for heard in self.all(Hear)]

    @property
    def body(self):
        return self.all(SenseBody)[-1]

    def sees(self, name):
        objects = self.all(See)[-1].objects
        is_it = objects["landmark"] == LANDMARKS.index(name) if name in LANDMARKS else None
        (seen,) = objects[objects["kind"] == name if is_it is None else is_it]
        return seen


class Pitch:
    """A server in synchronous mode, and the clients on it."""

    def __init__(self, address, stack):
        self.address, self.stack, self.clients = tuple(Address.parse(address)), stack, []
        self.thinking = []

    def knock(self, greeting):
        client = Client(self.address, greeting)
        self.stack.enter_context(client.socket)
        if isinstance(client.answer, Joined | Rejoined):
            self.clients.append(client)
        return client

    def join(self, team="Left", version=19, goalie=""):
        return self.knock(f"(init {team} (version {version}){goalie})")

    def cycle(self, count=1):
        for _ in range(count):
            for client in self.clients:
                client.send("(done)")
            for client in self.clients:
                client.await_think()

    def settle(self):
        """Bring clients that joined at different times to the same cycle."""
        self.cycle()
        for client in self.clients:
            client.socket.settimeout(0.3)
            with contextlib.suppress(TimeoutError):
                while True:
                    client.await_think()
            client.socket.settimeout(60)

    def until(self, client, call):
        for _ in range(1000):
            if any(text == call for _, text in client.calls()):
                return
            self.cycle()
        pytest.fail(f"no {call} in {client.calls()}")

    def kick_off(self, place="-0.5 0", goalie=""):
        """Two players, at the moment of the kick-off."""
        left, right = self.join(), self.join("Right", goalie=goalie)
        left.send(f"(move {place})")
        right.send("(move -20 0)")
        self.settle()
        self.until(left, "kick_off_l")
        return left, right


@pytest.fixture(params=["built-in", "rcssserver"])
def start(request):
    def start(waits=False):
        if request.param == "built-in":
            rules = Rules(HALF, kick_off_wait=1000 if waits else 5)
            address = str(
                request.getfixturevalue("serve")(synchronous=True, rules=rules)[0].address
            )
        else:
            _, address = request.getfixturevalue("start_server")(
                synch_mode="true",
                auto_mode="true",
                half_time=HALF // 10,
                connect_wait=1000 if waits else 25,
                kick_off_wait=5,
            )
        return Pitch(address, stack)

    with contextlib.ExitStack() as stack:
        yield start


def test_players_get_sides_numbers_ports_of_their_own_and_the_settings(start):
    pitch = start(waits=True)
    first, second, other = pitch.join(), pitch.join(), pitch.join("Right", 9)
    assert [client.answer for client in (first, second, other)] == [
        Joined(side, number, "before_kick_off") for side, number in (("l", 1), ("l", 2), ("r", 1))
    ]
    assert len({pitch.address, first.port, second.port, other.port}) == 4
    pitch.cycle()
    settings = first.all(ServerParameters)[0].values
    expected = {"ball_decay": 0.94, "dash_power_rate": 0.006, "half_time": 6, "goal_width": 14.02}
    assert {name: settings[name] for name in expected} == expected
    assert [each.values["id"] for each in first.all(PlayerType)] == list(range(18))
    assert (first.all(Ok), other.all(Ok)) == ([Ok("synch_see")], [])


def test_each_protocol_version_is_told_as_many_settings_as_it_expects(start):
    pitch = start(waits=True)
    clients = {version: pitch.join(version=version) for version in (9, 14, 19)}
    pitch.cycle()
    counted = {
        version: [len(told.values) for told in client.all(Parameters)[:3]]
        for version, client in clients.items()
    }
    assert counted == {9: [167, 23, 12], 14: [187, 29, 15], 19: [200, 29, 30]}


def test_those_who_have_no_place_are_told_why(start):
    pitch = start(waits=True)
    for _ in range(11):
        pitch.join()
    pitch.join("Right", goalie=" (goalie)")
    assert pitch.join().answer == NO_PLACE
    assert (
        pitch.join("Right", goalie=" (goalie)").answer == pitch.join("Right", 99).answer == NO_PLACE
    )
    for greeting, reason in {
        "(init Third (version 19))": "no_more_team",
        "(init ThisNameIsFarTooLong (version 19))": "illegal_teamname_or_too_long_teamname",
        '(init "Left" (version 19))': "illegal_teamname",
        "(dash 100)": "unknown_command",
        "(reconnect Nobody 1)": "no_such_team_or_player",
    }.items():
        assert pitch.knock(greeting).answer == ErrorReply(reason)


def test_sense_body_has_the_parts_of_each_protocol_version(start):
    pitch = start(waits=True)
    clients = {version: pitch.join(version=version) for version in (3, 9, 13, 14, 18)}
    pitch.cycle(2)
    old = "view_mode stamina speed kick dash turn say"
    counts = old.replace("speed", "speed head_angle") + " turn_neck catch move change_view"
    rest = " arm movable expires target count focus target count tackle expires count"
    expected = {3: old, 9: counts + rest, 13: counts + rest + " collision"}
    expected[14] = expected[13] + " foul charged card"
    expected[18] = expected[14].replace(" arm", " change_focus arm") + " focus_point"
    for version, client in clients.items():
        text = next(text for text in client.texts if text.startswith("(sense_body"))
        assert " ".join(re.findall(r"\((\w+)", text)[1:]) == expected[version]
        assert client.body.stamina == (8000, 1, 130600 if version >= 13 else None)


def test_views_come_at_the_rate_of_their_width_and_quality(start):
    pitch = start(waits=True)
    views_in_12_cycles = {
        (19, "narrow"): 12,
        (19, "normal"): 6,
        (19, "wide"): 4,
        (9, "narrow high"): 16,
        (9, "normal high"): 8,
        (9, "wide high"): 4,
        (9, "normal low"): 16,
    }
    clients = {view: pitch.join(version=view[0]) for view in views_in_12_cycles}
    for (_, view), client in clients.items():
        client.send(f"(change_view {view})")
    pitch.cycle(4)
    before = {view: len(client.all(See)) for view, client in clients.items()}
    pitch.cycle(12)
    counted = {view: len(client.all(See)) - before[view] for view, client in clients.items()}
    assert counted == views_in_12_cycles
    assert re.search(
        r"\(\(f [a-z 0-9]+\) -?\d+\)",
        clients[9, "normal low"].texts[-2] + clients[9, "normal low"].texts[-1],
    )


def test_each_side_moves_in_its_own_half_and_sees_the_same_flags(start):
    pitch = start(waits=True)
    left, right = pitch.join(), pitch.join("Right")
    left.send("(move -10 0)")
    right.send("(move -10 5)")
    pitch.cycle(4)
    assert left.sees(Kind.BALL)[["distance", "direction"]].item() == (10, 0)
    assert left.sees(Kind.PLAYER)[["team", "direction"]].item() == (b"Right", -14)
    assert right.sees("g r")[["distance", "direction"]].item() == pytest.approx((42.9, 7))
    assert right.sees("l r")[["distance", "direction"]].item() == (42.5, 90)


def test_the_first_body_command_of_a_cycle_counts_and_others_ride_along(start):
    pitch = start()
    left, _ = pitch.kick_off("-10 0")
    left.send("(move -20 0)")  # It fails in play, and does not count.
    left.send("(dash 100)(turn 90)(turn_neck 30)")
    left.send("(turn 90)")
    left.send("(score)")
    pitch.cycle()
    assert left.body.speed.magnitude == pytest.approx(0.24, abs=0.03)
    assert (left.body.stamina.level, left.body.head_angle) == (7945, pytest.approx(30, abs=1))
    assert [left.body.counts[name] for name in ("dash", "turn", "turn_neck")] == [1, 0, 1]
    assert [(score.ours, score.theirs) for score in left.all(Score)] == [(0, 0)]


def test_malformed_commands_are_answered_and_play_goes_on(start):
    pitch = start(waits=True)
    client = pitch.join()
    pitch.cycle()
    for text in ("(fly 10)", "(kick 100)", "(turn 10", "(turn nan)", "(init Left (version 19))"):
        client.send(text)
    client.socket.sendto(b"(turn 5)", client.port)
    client.socket.sendto(b"(turn 5)\0", pitch.address)
    pitch.cycle(3)
    reasons = sorted(error.reason for error in client.all(ErrorReply))
    assert reasons == ["illegal_command_form"] * 5 + ["only_init_allowed_on_init_port"]
    assert client.all(WarningReply) == [WarningReply("message_not_null_terminated")]
    assert client.body.counts["turn"] == 1


def test_a_player_who_has_left_can_reconnect(start):
    pitch = start(waits=True)
    stays, leaves = pitch.join(), pitch.join()
    leaves.send("(bye)")
    pitch.clients = [stays]
    pitch.cycle(3)
    assert pitch.knock("(reconnect Left 2)").answer == Rejoined("l", "before_kick_off")


def test_a_match_runs_from_kick_off_through_half_time_to_the_whistle(start):
    pitch = start()
    left, right = pitch.kick_off()
    left.send("(kick 50 0)")
    pitch.cycle(2)
    assert left.sees(Kind.BALL)["distance"] > 1.5
    assert pitch.knock("(reconnect Left 1)").answer == ErrorReply("cannot_reconnect_while_playon")
    pitch.until(left, "time_over")
    assert (
        left.calls()
        == right.calls()
        == [
            (0, "kick_off_l"),
            (0, "play_on"),
            (HALF, "half_time"),
            (HALF, "before_kick_off"),
            (HALF, "kick_off_r"),
            (2 * HALF, "time_up"),
            (2 * HALF, "time_over"),
        ]
    )


def test_to_run_after_ones_own_kick_off_and_kick_again_is_a_fault(start):
    pitch = start()
    left, _ = pitch.kick_off()
    for command in ("(kick 5 0)", "(dash 10)", "(kick 5 0)"):
        left.send(command)
        pitch.cycle()
    pitch.until(left, "free_kick_r")
    assert left.calls()[2:] == [(2, "free_kick_fault_l"), (2, "free_kick_r")]
    assert [body.time for body in left.all(SenseBody)].count(2) == 31
