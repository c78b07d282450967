"""The protocol against what a real server and its clients said."""

import os
from pathlib import Path

import pytest

from robocup_bridge import ProtocolError, Unknown, encode, parse
from robocup_bridge.protocol.commands import Init
from robocup_bridge.protocol.message import UNSTATED_VERSION
from robocup_bridge.recording import read_recording
from robocup_bridge.sources import find_sources

EXTRACTS = Path(__file__).parents[2] / "data" / "robocup"
SOURCES = find_sources([os.environ.get("PLAYSENSE_RECORDINGS", EXTRACTS)])
RECORDINGS = [path for path in SOURCES if ".jsonl" in path.name]
STAGED = [path for path in RECORDINGS if path.parent.name in ("protocol", "physics")]
MALFORMED_ON_PURPOSE = {
    b"(kick 100)\0",
    b"(turn 10\0",
    b"(turn nan)\0",
    b"(dash inf)\0",
    b"(dash np.float32(1.0))\0",
    b'(init "Left" (version 19))\0',
}
UNKNOWN_ON_PURPOSE = {b"(fly 10)\0", b"(bogus 1)\0"}


def name(path):
    return f"{path.parent.name}/{path.name}"


def of_players(path, direction):
    return [
        datagram
        for datagram in read_recording(path)
        if datagram.who.startswith(("left", "right", "stranger"))
        and datagram.direction == direction
    ]


@pytest.mark.parametrize("path", RECORDINGS, ids=name)
def test_all_that_the_server_sent_parses_and_only_a_coach_gets_unknown_messages(path):
    received = [datagram for datagram in read_recording(path) if datagram.direction == "recv"]
    puzzled = {datagram.who for datagram in received if isinstance(parse(datagram.data), Unknown)}
    assert received
    assert puzzled <= {"trainer", "coach_left", "coach_right"}


@pytest.mark.parametrize("path", STAGED, ids=name)
def test_what_the_server_told_a_player_encodes_to_the_same_bytes(path):
    versions = {}
    for datagram in of_players(path, "send"):
        if datagram.data.startswith(b"(init ") and datagram.data not in MALFORMED_ON_PURPOSE:
            greeting = parse(datagram.data)
            if isinstance(greeting, Init):
                versions.setdefault(datagram.who, greeting.version or UNSTATED_VERSION)
    for datagram in of_players(path, "recv"):
        if datagram.data.startswith(b"("):
            assert encode(parse(datagram.data), versions.get(datagram.who, 19)) == datagram.data


@pytest.mark.parametrize("path", STAGED, ids=name)
def test_every_command_of_a_player_has_a_type_and_survives_encoding(path):
    for datagram in of_players(path, "send"):
        if datagram.data in MALFORMED_ON_PURPOSE:
            with pytest.raises(ProtocolError):
                parse(datagram.data)
        elif b"ThisNameIsFarTooLong" not in datagram.data:
            command = parse(datagram.data)
            assert isinstance(command, Unknown) == (datagram.data in UNKNOWN_ON_PURPOSE)
            assert parse(encode(command)) == command


def test_compressed_datagrams_parse_in_both_directions():
    datagrams = read_recording(EXTRACTS / "protocol" / "compression.jsonl.gz")
    heads = {parse(datagram.data).head for datagram in datagrams if datagram.data[:1] == b"x"}
    assert heads >= {"see", "sense_body", "hear", "dash"}
