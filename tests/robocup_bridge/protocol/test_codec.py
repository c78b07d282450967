import contextlib
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robocup_bridge import Dash, Kick, ProtocolError, Turn, Unknown, encode, parse
from robocup_bridge.protocol import commands, replies
from robocup_bridge.protocol.replies import Hear

BODY = (
    b"(sense_body 20 (view_mode high narrow) (stamina 7940 0.9 130420) (speed 0.02 177) "
    b"(head_angle -30) (kick 1) (dash 4) (arm (movable 4) (expires 19) (target 5 10) (count 1)) "
    b"(focus (target l 2) (count 1)) (tackle (expires 3) (count 2)) (collision (ball) (player)) "
    b"(foul (charged 0) (card yellow)) (focus_point 5 10))"
)
FULLSTATE = (
    b"(fullstate 1 (pmode play_on) (vmode high normal) (count 0 1 2) (arm (movable 0) (expires 0) "
    b"(target 0 0) (count 0)) (score 2 1) ((b) -19.4 -6 0.5 0) "
    b"((p r 1 g 3) 45 3 0 0.1 170 20 10 0.35 (stamina 8000 1 1 130600) t))"
)
SEE = b'(see 4 ((f c) 10 0 -0.2 1e-05) ((p "A" 2 goalie) 6 9 0 0 45 45 37 k) ((B) 1 -88))'


@pytest.mark.parametrize(
    ("datagram", "message"),
    [
        (b"(dash 100 180)", Dash(100, 180)),
        (b"(kick 100 -10.5)", Kick(100, -10.5)),
        (b"(dash (l 100 0) (r 50 10))", commands.DashLegs((100, 0), (50, 10))),
        (b"(init Left (version 19) (goalie))", commands.Init("Left", 19, goalie=True)),
        (b"(init l 1 before_kick_off)", replies.Joined("l", 1, "before_kick_off")),
        (b"(reconnect Left 1)", commands.Reconnect("Left", 1)),
        (b"(reconnect r play_on)", replies.Rejoined("r", "play_on")),
        (b"(score)", commands.AskScore()),
        (b"(score 76 2 1)", replies.Score(76, ours=2, theirs=1)),
        (b"(turn 45)(dash 100)", commands.Batch((Turn(45), Dash(100)))),
        (b'(say "a (b")', commands.Say("a (b")),
        (b'(server_param (a 0.5)(dir "./"))', replies.ServerParameters({"a": 0.5, "dir": "./"})),
        (b"(hear 3 referee goal_l_1)", Hear(3, "referee", "goal_l_1")),
        (b'(hear 0 -102 our 3 "hi")', Hear(0, "our", "hi", direction=-102, number=3)),
        (b'(hear 0 -8 opp "opp(1")', Hear(0, "opp", "opp(1", direction=-8)),
        (b'(hear 0 1e-05 opp "hi")', Hear(0, "opp", "hi", direction=1e-5)),
        (b'(hear 0 player "hi")', Hear(0, "player", "hi")),
        (b"(hear 7 our 2)", Hear(7, "our", "", number=2)),
        (b"(weather 3 (rain))", Unknown("(weather 3 (rain))")),
    ],
)
def test_a_message_and_its_datagram_turn_into_each_other(datagram, message):
    assert parse(datagram) == message
    assert encode(message) == datagram + b"\0"


def test_unquoted_speech_may_hold_a_stray_parenthesis():
    assert parse(b"(hear 0 21 opp :))") == Hear(0, "player", "opp :)", direction=21)


def test_speech_reads_the_same_when_sent_on_however_it_was_quoted():
    heard = parse(b'(hear 0 referee """a")')
    assert parse(encode(heard)) == heard


def test_sense_body_has_a_field_for_each_part():
    body = parse(BODY)
    assert (body.time, body.view.width, body.head_angle) == (20, "narrow", -30)
    assert (body.stamina.level, body.stamina.effort, body.speed.direction) == (7940, 0.9, 177)
    assert (body.arm.expires_in, body.attention.number, body.tackling.expires_in) == (19, 2, 3)
    assert (body.collisions, body.foul.card) == (("ball", "player"), "yellow")
    assert body.counts == {"kick": 1, "dash": 4}


def test_fullstate_has_the_ball_and_the_players():
    state = parse(FULLSTATE)
    (goalie,) = state.players
    assert (state.score, state.ball.x, state.ball.vx) == ((2, 1), -19.4, 0.5)
    assert (goalie.side, goalie.goalie, goalie.player_type, goalie.marks) == ("r", True, 3, ("t",))
    assert (goalie.motion.vy, goalie.neck_angle, goalie.pointing) == (0.1, 20, (10, 0.35))


def test_padding_after_the_nul_is_ignored():
    assert parse(b"(turn 5)\0(stale" + bytes(4000)) == Turn(5)


def test_numpy_numbers_are_sent_as_plain_ones():
    assert encode(Kick(np.float32(1.5), np.int64(-3))) == b"(kick 1.5 -3)\0"


@pytest.mark.parametrize(
    "datagram",
    [
        b"",
        b"\x00",
        b"hello",
        b"()",
        b"((a))",
        b"(turn 1))",
        b'(say "a)',
        b"(turn 1 2)",
        b"(turn 1_0)",
        b"(turn 1e999)",
        b"(see)",
        b"(hear)",
        b"\xa0(init ok)",
        b"(done)(hear 7 a b)",
        b"(hear x referee)",
        b"(init l)(",
        b"(error)",
        b"(change_view sideways)",
        b"(sense_body 1)",
        b"(fullstate 1)",
        b"(score 1 2 99999999999999999999)",
        b"(score 1 2 1_0)",
        b"(hear 99999999999 referee play_on)",
        BODY.replace(b"7940", b"1e300"),
        b"x\x9cnot zlib",
    ],
)
def test_a_malformed_datagram_is_a_protocol_error(datagram):
    with pytest.raises(ProtocolError, match="Malformed datagram"):
        parse(datagram)


@pytest.mark.parametrize(
    ("datagram", "limit"),
    [
        (b"(a " * 5000 + b")" * 5000, "nests"),
        (b"(a " + b"b" * 70_000 + b")", "longer"),
        (zlib.compress(b"(a " + b"b" * 20_000_000 + b")"), "longer"),
        (b"(score)" * 65, "more than 64"),
    ],
    ids=["deep", "long", "long once inflated", "many"],
)
def test_input_past_a_limit_is_refused(datagram, limit):
    with pytest.raises(ProtocolError, match=limit):
        parse(datagram)


@pytest.mark.parametrize(
    "message",
    [
        Turn(float("nan")),
        Dash(float("inf")),
        Dash([1]),
        commands.Init("a)(bye"),
        commands.Init("SixteenLettersss"),
        commands.Init("Équipe"),
        commands.Reconnect("a 1)(bye", 1),
        commands.Say('hi")(bye'),
    ],
)
def test_a_value_that_would_change_a_commands_meaning_is_not_sent(message):
    with pytest.raises(ProtocolError, match="Cannot send"):
        encode(message)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_finite_number_survives_the_round_trip(moment):
    assert parse(encode(Turn(moment))) == Turn(moment)


@settings(max_examples=1500)
@given(
    st.sampled_from([BODY, FULLSTATE, SEE, b"(init A (version 9))", b"(player_type (id 1))"]),
    st.integers(0, 300),
    st.integers(0, 12),
    st.text('()" -.e019kt\xe9', max_size=5),
)
def test_a_damaged_message_is_refused_or_read_as_something_stable(datagram, start, cut, patch):
    start %= len(datagram)
    message = None
    with contextlib.suppress(ProtocolError):
        message = parse(datagram[:start] + patch.encode("latin-1") + datagram[start + cut :])
    if message is not None and not isinstance(message, commands.Init):  # Its name may be illegal.
        assert parse(encode(message)) == message
