"""Files that earlier releases wrote. They must go on opening, so they are never made again."""

from pathlib import Path

from robocup_bridge.decisions import read_decisions
from robocup_bridge.logs.rcg import read_shows
from robocup_bridge.logs.stage import Stage

FORMATS = Path(__file__).parents[1] / "data/formats/soccer"


def test_a_recording_of_version_1_opens():
    decisions = list(read_decisions(FORMATS / "recording-1.jsonl.gz"))
    assert {(each.player.who, each.player.team) for each in decisions} == {
        ("left1", "Left"),
        ("right1", "Right"),
    }
    assert {each.name for each in decisions} == {"dash", "turn"}


def test_a_game_log_of_version_6_opens():
    shows = list(read_shows(FORMATS / "log-6.rcg.gz"))
    assert (shows[-1].time, shows[-1].teams) == (4, (b"Left", b"Right"))
    assert all(map(Stage().set, shows))
