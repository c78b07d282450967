import gzip
import json
import os

import pytest

from robocup_bridge import Dash, Kick, RecordingError, Turn
from robocup_bridge.decisions import read_decisions
from robocup_bridge.habits import Habits
from robocup_bridge.recording import Datagram, events, lines, read_recording
from robocup_bridge.sources import find_sources


def line(text, who="left1", direction="send", ms=0):
    return json.dumps({"ms": ms, "who": who, "dir": direction, "text": text}) + "\n"


def told(text, who="left1"):
    return line(text, who, "recv")


LINES = [line(f"(turn {n})\0\xff", ms=n) for n in range(3000)]
TEXT = "".join(LINES)
DATAGRAMS = [Datagram(n, "left1", "send", b"(turn %d)\0\xff" % n) for n in range(3000)]
JOINING = line("(init Us (version 9))") + told("(init l 1 before_kick_off)")


@pytest.fixture
def save(tmp_path):
    def save(content, name="game.jsonl"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("gzipped", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\n \n"),
        TEXT.strip(),
        '{"version": 1}\n' + TEXT,
    ],
    ids=["plain", "CRLF", "CR", "BOM", "blank lines", "no last newline", "stated version"],
)
def test_a_recording_reads_the_same_however_it_was_saved(save, caplog, text, gzipped):
    path = save(gzip.compress(text.encode()), "game.jsonl.gz") if gzipped else save(text)
    assert list(read_recording(path)) == DATAGRAMS
    assert not caplog.records


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (TEXT[:100_001], "a.jsonl"),
        (TEXT[:100_001] + "\r\n\n", "a.jsonl"),
        (gzip.compress(TEXT.encode())[:9000], "a.jsonl.gz"),
    ],
    ids=["plain", "saved again", "gzipped"],
)
def test_a_recording_cut_short_gives_its_beginning_and_a_warning(save, caplog, content, name):
    found = list(read_recording(save(content, name)))
    assert 1000 < len(found) < 3000
    assert found == DATAGRAMS[: len(found)]
    assert "cut short" in caplog.text


@pytest.mark.parametrize(
    ("content", "name", "complaint"),
    [
        (LINES[0] + "{oops\n" + LINES[1], "a.jsonl", "line 2 is not a recorded datagram"),
        ('{"ms": 1}\n', "a.jsonl", "line 1 is not"),
        ("[1]\n", "a.jsonl", "line 1 is not"),
        ("[" * 100_000 + "\n", "a.jsonl", "line 1 is not"),
        (line("(bye)", direction="up"), "a.jsonl", "line 1 is not"),
        ('{"version": 2}\n' + TEXT, "a.jsonl", "Upgrade playsense"),
        (b"\x89PNG\xff\xfe", "a.jsonl", "line 1 is not"),
        (gzip.compress(LINES[0].encode()) + b"oops", "a.jsonl.gz", "damaged after line 1"),
        (line("(bye)", ms=float("nan")), "a.jsonl", "line 1 is not"),
        (line("(bye)", who="left1\nmacro F1 1.00"), "a.jsonl", "line 1 is not"),
        ("oops\n", "a\nb.jsonl", r"a\\nb.jsonl', line 1"),
        (gzip.compress(bytes(2**23)), "a.jsonl.gz", "too large"),
    ],
    ids=range(12),
)
def test_a_file_that_is_no_recording_is_refused_with_the_cause(save, content, name, complaint):
    with pytest.raises(RecordingError, match=complaint):
        list(read_recording(save(content, name)))


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_LINES"])
def test_a_file_past_a_limit_is_refused(save, monkeypatch, limit):
    monkeypatch.setattr(lines, limit, 1000)
    with pytest.raises(RecordingError, match="too large"):
        list(read_recording(save(TEXT)))


def test_a_file_of_too_many_clients_is_refused(save, monkeypatch):
    monkeypatch.setattr(events, "MAX_CLIENTS", 10)
    with pytest.raises(RecordingError, match="more than 10 clients"):
        list(read_decisions(save("".join(line("(init Us)", str(who)) for who in range(11)))))


def test_the_content_and_not_the_name_says_whether_a_file_is_gzipped(save):
    for path in save(TEXT, "a.jsonl.gz"), save(gzip.compress(TEXT.encode()), "a.jsonl"):
        assert list(read_recording(path)) == DATAGRAMS


def test_a_folder_gives_no_draft_copy_or_stray_file(save, tmp_path, caplog):
    packed = gzip.compress(JOINING.encode())
    wanted = [save(JOINING, "a.jsonl"), save(LINES[0], "b.jsonl"), save(packed, "b.jsonl.gz")]
    save(packed, "a.jsonl.gz")
    save(packed, ".draft-1/c.jsonl.gz")
    save('{"loss": 0.5}\n', "metrics.jsonl")
    assert find_sources([tmp_path]) == wanted
    assert "Left out" in caplog.text


def test_what_cannot_be_opened_in_a_folder_is_named(save, tmp_path, caplog, monkeypatch):
    def scan(folder, usual=os.scandir):  # No permission would stop root.
        if str(folder).endswith("locked"):
            raise PermissionError(13, "Permission denied", folder)
        return usual(folder)

    wanted = save(JOINING, "a.jsonl")
    save(JOINING, "locked/b.jsonl")
    (tmp_path / "unmounted.jsonl").symlink_to(tmp_path / "nowhere")
    monkeypatch.setattr(os, "scandir", scan)
    assert find_sources([tmp_path]) == [wanted]
    assert "locked'" in caplog.text
    assert "unmounted.jsonl'" in caplog.text


def test_a_link_to_a_folder_is_followed_once(save, tmp_path):
    save(JOINING, "elsewhere/a.jsonl")
    (folder := tmp_path / "mine").mkdir()
    (folder / "link").symlink_to(tmp_path / "elsewhere")
    (folder / "loop").symlink_to(folder)
    assert find_sources([folder]) == [folder / "link/a.jsonl"]


def test_a_command_with_an_absurd_number_is_not_learned_from(save, caplog):
    assert not list(read_decisions(save(JOINING + told("(see 1)") + line("(dash 1e300)"))))
    assert "1 malformed" in caplog.text


def test_a_folder_gives_each_recording_in_it_once(save, tmp_path):
    first, second = save("", "a.jsonl"), save("", "deep/b.JSONL.gz")
    save("", "match.rcg.gz")
    save("", "._a.jsonl")
    assert find_sources([tmp_path, first]) == [first, second]


def test_finding_no_recording_is_an_error(tmp_path):
    for paths, complaint in [([], "named"), ([tmp_path], "holds no"), ([tmp_path / "a"], "no rec")]:
        with pytest.raises(RecordingError, match=complaint):
            find_sources(paths)


def test_each_command_is_paired_with_its_own_players_latest_see(save):
    path = save(
        JOINING
        + line("(init Them)", "right1")
        + told("(init r 1 before_kick_off)", "right1")
        + line("(dash 1)")  # Blind, so not a decision.
        + told("(see 1)")
        + told("(see 2)")
        + told("(see 3)", "right1")
        + line("(move 0 0)")
        + line("(turn_neck 5)(turn 10)", ms=100)
        + line("(kick 100 0)", "right1", ms=150)
        + line("(dash 50)", ms=300)
    )
    assert [
        (*d.player[1:3], d.see.time, d.command, d.ms_since_previous) for d in read_decisions(path)
    ] == [
        ("l", "Us", 2, Turn(10), None),
        ("l", "Us", 2, Dash(50), 200),
        ("r", "Them", 3, Kick(100, 0), None),
    ]


def test_a_decision_knows_the_protocol_and_view_in_use(save):
    requests = line("(synch_see)") + line("(change_view narrow low)")
    (decision,) = read_decisions(save(JOINING + requests + told("(see 1)") + line("(turn 1)")))
    assert decision.habits == Habits(9, "narrow", "low", synch_see=True)


def test_a_command_after_a_damaged_see_is_left_out_with_a_warning(save, caplog):
    path = save(JOINING + told("(see 1)") + told("(see 2 ((b") + line("(turn 1)"))
    assert list(read_decisions(path)) == []
    assert "1 malformed" in caplog.text


def test_two_matches_joined_into_one_file_each_keep_their_own_team(save):
    again = line("(init Others (version 19))") + told("(init r 4 before_kick_off)")
    turning = told("(see 1)") + line("(turn 1)")
    decisions = read_decisions(save(JOINING + turning + again + turning))
    assert [(d.player.side, d.player.team, d.habits.protocol) for d in decisions] == [
        ("l", "Us", 9),
        ("r", "Others", 19),
    ]
