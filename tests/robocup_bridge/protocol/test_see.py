import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robocup_bridge import ProtocolError, encode, parse
from robocup_bridge.percept import LANDMARKS, MEASURES, Activity, Kind


def seen(text):
    (row,) = parse(f"(see 1 {text})".encode()).objects
    return row


@pytest.mark.parametrize(
    ("numbers", "told"),
    [
        ("1", ["direction"]),
        ("1 2", ["distance", "direction"]),
        ("1 2 3", ["distance", "direction", "pointing_direction"]),
        ("1 2 3 4", MEASURES[:4]),
        ("1 2 3 4 5 6", MEASURES[:6]),
        ("1 2 3 4 5 6 7", MEASURES),
    ],
)
def test_the_count_of_numbers_says_what_they_mean(numbers, told):
    row = seen(f"((p) {numbers})")
    found = {measure: row[measure] for measure in MEASURES if not np.isnan(row[measure])}
    assert found == {measure: index + 1 for index, measure in enumerate(told)}


def test_a_player_has_a_team_a_number_and_an_activity():
    row = seen('((p "Left" 11 goalie) 6 9 t)')
    assert (row["kind"], row["team"], row["number"]) == (Kind.PLAYER, b"Left", 11)
    assert (row["goalie"], row["activity"]) == (True, Activity.TACKLING)


def test_a_capital_names_an_object_that_is_sensed_but_out_of_view():
    assert (seen("((B) 1 170)")["kind"], seen("((B) 1 170)")["in_view"]) == (Kind.BALL, False)
    assert seen("((b) 1 0)")["in_view"]


def test_the_pitch_has_two_goals_four_lines_and_53_flags():
    kinds = [seen(f"(({name}) 1 0)")["kind"] for name in set(LANDMARKS)]
    assert [kinds.count(kind) for kind in (Kind.GOAL, Kind.LINE, Kind.FLAG)] == [2, 4, 53]


def test_long_and_short_names_mean_the_same():
    long = b"(see 1 ((goal r) 9 1) ((player Left 2) 5 2) ((Ball) 1 99))\0"
    short = b'(see 1 ((g r) 9 1) ((p "Left" 2) 5 2) ((B) 1 99))\0'
    assert parse(long) == parse(short) != parse(b"(see 1)")
    assert (encode(parse(short), version=3), encode(parse(long), version=9)) == (long, short)


def test_changing_one_message_leaves_the_next_alone():
    seen("((b) 1 0)")["kind"] = Kind.FLAG
    assert seen("((b) 1 0)")["kind"] == Kind.BALL


@given(st.floats(-1e6, 1e6))
def test_numbers_are_read_as_python_reads_them(value):
    assert seen(f"((b) 1 {value:g})")["direction"] == np.float32(f"{value:g}")


@pytest.mark.parametrize(
    "objects",
    [
        "((b))",
        "((b) 1 x)",
        "((b) 1 nan)",
        "((b) 1 1e99)",
        "((b) 1 2",
        "((b) 1 2))",
        "(b) 1 2",
        "((b) 1 2 3 4 5 6 7 8)",
        "((b) - 2)",
        "((f c) -1 2)",
        "((b) 999999999 2)",
        "((z) 1 2)",
        "((f nowhere) 1 2)",
        "((b 3) 1 2)",
        '((p "A" 0 goalie) 1 2)',
    ],
)
def test_a_malformed_object_is_a_protocol_error(objects):
    with pytest.raises(ProtocolError):
        parse(f"(see 1 {objects})".encode())


def test_a_player_who_lies_fouled_is_seen():
    datagram = b'(see 5 ((p "Red" 7) 5.5 10 0 0 30 30 f))\0'
    assert parse(datagram).objects["activity"].tolist() == [Activity.FOULED]
    assert encode(parse(datagram)) == datagram


@given(st.floats(-999_999, 999_999, width=32) | st.floats(-1, 1, width=32))
def test_numbers_are_written_as_c_writes_them(value):
    see = parse(b"(see 1 ((b) 1 0))")
    see.objects["direction"] = value
    assert encode(see) == b"(see 1 ((b) 1 %g))\0" % value


@pytest.mark.parametrize(
    ("field", "value"),
    [("team", b"a)(bye"), ("kind", 9), ("landmark", 99), ("activity", 9), ("distance", np.inf)],
)
def test_an_object_that_no_player_can_see_is_not_sent(field, value):
    see = parse(b'(see 1 ((p "A") 1 0))')
    see.objects[field] = value
    with pytest.raises(ProtocolError, match="Cannot send"):
        encode(see)
