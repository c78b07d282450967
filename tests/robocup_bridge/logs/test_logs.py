"""The server's logs of a real match, held against what the proxy recorded of the same."""

import contextlib
import gzip
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robocup_bridge import RecordingError, See
from robocup_bridge.protocol.body import SenseBody
from robocup_bridge.protocol.commands import Command
from robocup_bridge.protocol.replies import Hear, Joined
from robocup_bridge.sources import find_sources, read_events
from robocup_bridge.traffic import Cast, Player

HELIOS = Path(__file__).parents[2] / "data" / "helios"
RCG, RCL = (gzip.decompress((HELIOS / f"match.{half}.gz").read_bytes()) for half in ("rcg", "rcl"))
RED, BLUE = Cast("Red", (6,)), Cast("Blue", (5,))


def save(folder, rcg=RCG, rcl=RCL):
    (folder / "a.rcl").write_bytes(rcl)
    (folder / "a.rcg").write_bytes(rcg)
    return folder / "a.rcg"


def messages(path, cast=RED, kind=object, body=True):
    return [e.message for e in read_events(path, cast, body) if isinstance(e.message, kind)]


def moments(path, cast=RED):
    """Each command, with the latest view and `sense_body` before it."""
    see = body = None
    for message in messages(path, cast):
        if message is None or isinstance(message, See):
            see = message
        elif isinstance(message, SenseBody):
            body = message
        elif isinstance(message, Command):
            yield message, see, body


@pytest.fixture(scope="module", params=[(RED, "left6"), (BLUE, "right5")], ids=["plain", "zlib"])
def both(request):
    cast, who = request.param
    return cast, HELIOS / "match.rcg.gz", HELIOS / f"match1-{who}.jsonl.gz"


def test_logs_give_the_player_its_commands_and_the_calls_as_a_recording_does(both):
    cast, logs, recording = both
    assert next(read_events(logs, cast)).player == next(read_events(recording, cast)).player
    for kind, least in (Joined, 1), (Hear, 14), (Command, 600):
        rebuilt = messages(logs, cast, kind)
        assert rebuilt == messages(recording, cast, kind)
        assert len(rebuilt) >= least


def test_each_command_follows_the_view_and_the_body_that_it_followed_in_play(both):
    cast, logs, recording = both
    pairs = zip(moments(logs, cast), moments(recording, cast), strict=True)
    pairs = [(rebuilt[1:], true[1:]) for rebuilt, true in pairs if rebuilt[1]]
    assert len(pairs) > 530
    strays = []
    for (see, body), (true_see, true_body) in pairs:
        names = ["kind", "landmark", "in_view", "team"]
        assert see.time == true_see.time
        assert see.objects[names].tolist() == true_see.objects[names].tolist()
        for measure in ("distance", "direction"):
            strays += list(see.objects[measure] != true_see.objects[measure])
        for field in ("time", "view", "stamina", "collisions"):
            assert getattr(body, field) == getattr(true_body, field)
        assert body.counts.items() <= true_body.counts.items()
        assert body.speed.magnitude == pytest.approx(true_body.speed.magnitude, abs=0.011)
        assert body.head_angle == pytest.approx(true_body.head_angle, abs=1)
    assert np.mean(strays) < 0.001  # The log rounds positions.


def test_a_tackle_wears_off_as_on_the_server():
    rebuilt, true = (
        {body.time: body.tackling for body in messages(HELIOS / name, BLUE, SenseBody)}
        for name in ("match.rcg.gz", "match1-right5.jsonl.gz")
    )
    assert rebuilt[119].expires_in == 9
    assert rebuilt.items() <= true.items()


def test_nothing_counts_as_seen_before_a_kick_off(tmp_path):
    rcl = RCL.replace(b"200,15\tRecv Red_6: ", b"200,15\tRecv Red_6: (kick 1 2)")
    views = [see for command, see, _ in moments(save(tmp_path, rcl=rcl)) if command.head == "kick"]
    assert views[-1] is None


def test_out_of_step_a_command_follows_the_view_of_the_cycle_before(tmp_path):
    rcl = re.sub(
        rb"\(synch_see\)|\(change_view \w+\)", b"", RCL.replace(b"version 18", b"version 9")
    )
    ages = [body.time - see.time for _, see, body in moments(save(tmp_path, rcl=rcl)) if see]
    assert set(ages) == {0, 1}  # 0 while the clock stands still.
    assert np.mean(ages) > 0.7


def test_a_player_joins_again_by_reconnecting(tmp_path):
    rcl = RCL.replace(b"\n38,0\t", b"\n38,0\tRecv Red_6: (reconnect Red 6)\n38,0\t", 1)
    assert messages(save(tmp_path, rcl=rcl), kind=Joined)[1:] == [Joined("l", 6, "free_kick_l")]


def as_version(version):
    rcg = re.sub(rb" \(fp [^)]*\)", b"", RCG).replace(b"ULG6", b"ULG%d" % version)
    rcg = re.sub(rb"(\(c(?: \d+){11}) \d+", rb"\1", rcg)
    return re.sub(rb"(\(s(?: \S+){3}) [^)]+", rb"\1", rcg) if version == 4 else rcg


@pytest.mark.parametrize(
    "change",
    [
        lambda: (as_version(4), RCL),
        lambda: (as_version(5), RCL),
        lambda: (b"\xef\xbb\xbf" + RCG.replace(b"\n", b"\r\n\n"), RCL.replace(b"\n", b"\r\n\n")),
        lambda: (RCG.replace(b"\n", b"\r"), RCL.replace(b"\n", b"\r")),
        lambda: (
            RCG,
            RCL.replace(b"(referee play_on)", b"(referee play_on)\n\xff\n7\tRecv Coach: x"),
        ),
    ],
    ids=["ULG4", "ULG5", "CRLF", "CR", "other lines"],
)
def test_logs_read_the_same_in_each_version_and_however_they_were_kept(tmp_path, caplog, change):
    usual = messages(HELIOS / "match.rcl.gz", body=False)
    assert messages(save(tmp_path, *change()), body=False) == usual
    assert not caplog.records


def test_a_text_log_with_no_stoppage_times_is_used_only_while_the_clock_runs(tmp_path):
    old = save(tmp_path, as_version(4), re.sub(rb"(?m)^(\d+),\d+", rb"\1", RCL))
    times = {body.time for _, see, body in moments(old) if see}
    assert len(times) > 195
    assert not times & {0, 37, 173, 200}


def test_damaged_lines_are_left_out_and_cut_logs_are_read_as_far_as_they_go(tmp_path, caplog):
    rcg = RCG[: RCG.index(b"(show 100 ") + 900].replace(b"(show 50 ((b) ", b"(show 50 ((b) nan")
    times = {body.time for body in messages(save(tmp_path, rcg), kind=SenseBody)}
    assert times == set(range(1, 100)) - {50}
    assert "2 malformed" in caplog.text
    rcl = RCL[: RCL.index(b"\n20,0")]
    assert messages(save(tmp_path, rcl=rcl), kind=SenseBody)[-1].time == 19
    assert "a.rcg was cut short at cycle 100" in caplog.text
    assert "a.rcl was cut short at cycle 19" in caplog.text


def test_a_match_ends_where_a_shoot_out_begins(tmp_path, caplog):
    recording = tmp_path / "a.jsonl"
    text = gzip.decompress((HELIOS / "match1-left6.jsonl.gz").read_bytes())
    recording.write_bytes(text.replace(b"half_time)", b"penalty_onfield_l)"))
    for path in recording, save(tmp_path, rcl=RCL.replace(b"half_time", b"penalty_onfield_l")):
        assert messages(path, kind=SenseBody)[-1].time == 199
    assert not caplog.records


def test_unusual_senses_are_warned_of(tmp_path, caplog):
    messages(save(tmp_path, RCG.replace(b"(fullstate_l 0)", b"(fullstate_l 1)")))
    assert "unusual fullstate_l" in caplog.text


@pytest.mark.parametrize(
    ("rcg", "rcl", "complaint"),
    [
        (b"ULG\x03\x00\x0a", RCL, "binary"),
        (b'[\n{"version":"19.0.0"}', RCL, "JSON"),
        (b"ULG7\n", RCL, "unknown version"),
        (b"", RCL, "not a game log"),
        (b"ULG6\n", RCL, "no cycle of play"),
        (RCG, b"hello", "no player's command"),
        (RCG, RCL.replace(b"Red", b"Us").replace(b"Blue", b"Them"), "logs of one match"),
    ],
    ids=range(7),
)
def test_what_is_no_pair_of_text_logs_is_refused_with_the_cause(tmp_path, rcg, rcl, complaint):
    with pytest.raises(RecordingError, match=complaint):
        messages(save(tmp_path, rcg, rcl))


def test_a_pair_is_found_once_by_either_half_and_useless_logs_are_not(tmp_path, caplog):
    for name in (
        "a.rcg",
        "a.rcg.gz",
        "a.rcl.gz",
        "b.1.RCG",
        "b.1.RCL",
        "c.rcg",
        "._a.rcl",
        "d.rcl",
    ):
        content = SHORT["rcl" in name.lower()]
        (tmp_path / name).write_bytes(gzip.compress(content) if ".gz" in name else content)
    (tmp_path / "d.rcg").write_text("ULG6")
    found = find_sources([tmp_path, tmp_path / "a.rcl.gz"])
    assert [path.name for path in found] == ["a.rcg", "b.1.RCG"]
    assert "no c.rcl" in caplog.text
    assert "d.rcg holds no cycle" in caplog.text
    with pytest.raises(RecordingError, match=r"no c\.rcl beside it"):
        find_sources([tmp_path / "c.rcg"])


def test_only_players_are_read_and_of_those_only_the_cast():
    def cast_of(cast):
        return {e.player for path in find_sources([HELIOS]) for e in read_events(path, cast, False)}

    assert len(cast_of(Cast())) == 22
    assert cast_of(Cast("Blue", (1,))) == {Player("right1", "r", "Blue", 1, True, 18)}


SHORT = [RCG[: RCG.index(b"(show 4 ")], re.sub(rb"(?m)^0,\d\d\t(?!.*init).*\n", b"", RCL)[:6000]]
PIECES = st.sampled_from(
    [b"", b"(", b")", b" ", b"\n", b"-", b"9" * 9, b"e99", b"\0", b"\xff", b"x"]
)


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(1, 12_000), st.integers(0, 9), PIECES)))
def test_logs_with_any_damage_raise_only_our_own_error(tmp_path_factory, damage):
    logs = list(map(bytearray, SHORT))
    for half, from_end, length, piece in damage:
        start = -from_end % len(logs[half])
        logs[half][start : start + length] = piece
    with contextlib.suppress(RecordingError):
        for message in messages(save(tmp_path_factory.getbasetemp(), *logs), Cast(), See):
            assert np.isfinite(message.objects["direction"]).all()
