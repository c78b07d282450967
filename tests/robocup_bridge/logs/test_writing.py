import gzip

import pytest

from robocup_bridge import RecordingError, Rules, play_matches
from robocup_bridge.logs.rcg import read_shows
from robocup_bridge.logs.writing import logging_game


def play(on_step):
    play_matches("expert:krislet", "expert:krislet", 1, rules=Rules(30, 1), on_step=on_step)


def logged(path):
    return [show.time for show in read_shows(path)]


def test_a_log_is_whole_at_every_moment_of_the_match(tmp_path):
    path, shows = tmp_path / "match.RCG.GZ", []

    def look(simulator):
        note(simulator)
        if path.exists():
            text = gzip.decompress(path.read_bytes())
            assert text.endswith(b")\n")
            shows.append(text.count(b"(show "))

    with logging_game(path) as note:
        play(look)
    assert len(set(shows)) > 5
    assert logged(path)[-1] == 60


@pytest.mark.parametrize("earlier", [None, "mine"])
def test_a_full_disk_ends_the_log_and_not_the_match(tmp_path, earlier, full_disk, caplog):
    path, ended = tmp_path / "match.rcg", []
    if earlier:
        path.write_text(earlier)

    def play_logged():
        with logging_game(path) as note:
            play(note)
            ended.append(True)

    with full_disk(100_000), pytest.raises(RecordingError, match="Make room"):
        play_logged()
    kept = tmp_path / "unfinished-match.rcg" if earlier else path
    assert ended
    assert 10 < len(logged(kept)) < 60
    assert kept.read_text().endswith(")))\n")
    assert not earlier or path.read_text() == earlier


def test_a_link_that_leads_nowhere_is_replaced_as_a_file_is(tmp_path):
    (path := tmp_path / "latest.rcg").symlink_to(tmp_path / "deleted.rcg")
    with logging_game(path) as note:
        play(note)
    assert logged(path)[-1] == 60


def test_a_file_that_appears_before_the_kick_off_is_not_replaced(tmp_path):
    def play_logged():
        with logging_game(tmp_path / "match.rcg") as note:
            (tmp_path / "match.rcg").write_text("mine")
            play(note)

    with pytest.raises(RecordingError, match="exists"):
        play_logged()
    assert (tmp_path / "match.rcg").read_text() == "mine"
