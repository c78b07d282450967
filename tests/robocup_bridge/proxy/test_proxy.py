import contextlib
import gzip
import json
import re
import signal
import socket
import subprocess
import sys
import threading
import zlib
from pathlib import Path

import pytest

from robocup_bridge import RecordingError, ServerError
from robocup_bridge.proxy import Proxy, tape
from robocup_bridge.proxy.proxy import MAX_CLIENTS
from robocup_bridge.recording import read_recording

INIT, JOINED = b"(init Blue (version 19))\0", b"(init l 7 before_kick_off)\0"


class Network:
    """A server's three doors, and as many more sockets as a test wants."""

    def __init__(self, stack):
        self.stack = stack
        self.doors = [self.socket() for _ in range(3)]
        self.server = "{}:{}".format(*self.doors[0].getsockname())
        self.coach_ports = [door.getsockname()[1] for door in self.doors[1:]]

    def socket(self, host="127.0.0.1"):
        new = self.stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        new.bind((host, 0))
        new.settimeout(30)
        return new

    @contextlib.contextmanager
    def proxy(self, folder):
        ended = threading.Event()
        with Proxy(folder, self.server, port=0, coach_ports=self.coach_ports) as proxy:
            thread = threading.Thread(target=proxy.run, args=[ended.is_set])
            thread.start()
            try:
                yield proxy.address.port
            finally:
                ended.set()
                thread.join()

    def join(self, port, request=INIT, answer=JOINED, door=0):
        """A client and its seat on the server, each connected to what it takes for the other."""
        client, seat = self.socket(), self.socket()
        client.sendto(request, ("127.0.0.1", port + door))
        while (arrival := self.doors[door].recvfrom(9000))[0] != request:
            pass
        seat.connect(arrival[1])
        seat.send(answer)
        data, sender = client.recvfrom(9000)
        assert (data, sender[1] == port + door) == (answer, False)
        client.connect(sender)
        return client, seat


@pytest.fixture
def network():
    with contextlib.ExitStack() as stack:
        yield Network(stack)


def passes(sender, receiver, data):
    sender.send(data)
    return receiver.recv(70_000) == data


def recorded(folder):
    return {
        path.name.removesuffix(".jsonl.gz"): [each[2:] for each in read_recording(path)]
        for path in folder.iterdir()
    }


def test_any_bytes_pass_unchanged_and_are_recorded_in_order(network, tmp_path):
    said = [zlib.compress(b"(dash 100)\0"), bytes(range(256)) * 200, b"", b"(turn 1)"]
    with network.proxy(tmp_path) as port:
        client, seat = network.join(port)
        for data in said:
            assert passes(client, seat, data)
            assert passes(seat, client, data)
        assert passes(client, seat, b"(turn 40)".ljust(4096, b"\0"))
    both_ways = [(direction, data) for data in said for direction in ("send", "recv")]
    assert recorded(tmp_path) == {
        "match1-left7": [("send", INIT), ("recv", JOINED), *both_ways, ("send", b"(turn 40)\0")]
    }


def test_each_client_is_named_for_its_part_and_monitors_are_not_recorded(network, tmp_path):
    with network.proxy(tmp_path) as port:
        for door, request, answer in [
            (0, INIT, b"(init r 11 play_on)\0"),
            (0, b"(reconnect Blue 11)\0", b"(reconnect r kick_in_l)\0"),
            (0, b"(dispinit version 4)\0", b"(server_param )\0"),
            (1, b"(init (version 19))\0", b"(init ok)\0"),
            (2, INIT, b"(init r ok)\0"),
        ]:
            assert passes(*network.join(port, request, answer, door), b"(bye)\0")
    lengths = {name: len(datagrams) for name, datagrams in recorded(tmp_path).items()}
    assert lengths == {"match1-right11": 6, "match1-trainer": 3, "match1-coach_right": 3}


def test_what_passes_between_the_doors_stays_between_the_doors(network, tmp_path):
    client, door = network.socket(), network.doors[0]
    with network.proxy(tmp_path) as port:
        client.sendto(INIT, ("127.0.0.1", port))
        door.sendto(b"(error no_more_team)\0", door.recvfrom(100)[1])
        assert client.recvfrom(100) == (b"(error no_more_team)\0", ("127.0.0.1", port))
        old_client, seat = network.join(port)
        old_client.sendto(b"(dash 50)\0", ("127.0.0.1", port))
        assert door.recvfrom(100) == (b"(dash 50)\0", seat.getpeername())
    assert list(recorded(tmp_path)) == ["match1-left7"]


def test_later_matches_take_new_names(network, tmp_path):
    (tmp_path / "match4.jsonl.gz").write_text("mine")
    for _ in range(2):
        with network.proxy(tmp_path) as port:
            network.join(port)
            network.join(port)
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names[1:] == [f"match{number}-left7.jsonl.gz" for number in (5, 6, 7, 8)]
    assert (tmp_path / names[0]).read_text() == "mine"


def test_match_after_match_a_team_that_starts_all_at_once_gets_in(network, tmp_path):
    with network.proxy(tmp_path) as port:
        for side in b"lr" * (MAX_CLIENTS // 22 + 2):
            with contextlib.ExitStack() as network.stack:
                clients = [network.socket() for _ in range(11)]
                for client in clients:
                    client.sendto(INIT, ("127.0.0.1", port))
                for number, (_, back) in enumerate(
                    [network.doors[0].recvfrom(99) for _ in clients]
                ):
                    network.socket().sendto(b"(init %c %d play_on)" % (side, number + 1), back)
                assert all(client.recv(99).startswith(b"(init") for client in clients)


def test_a_client_left_over_from_an_earlier_match_does_not_displace_its_heir(network, tmp_path):
    with network.proxy(tmp_path) as port:
        earlier, heir = network.join(port), network.join(port)
        assert passes(*earlier, b"(dash 1)\0")
        network.join(port, answer=b"(init l 8 play_on)\0")
        assert passes(*heir, b"(dash 2)\0")


def test_a_break_begins_a_new_match_whoever_joins_next(tmp_path):
    with contextlib.closing(tape.Tape(tmp_path)) as recorder:
        for second, role, answer in [
            (0, "trainer", b"(init ok)"),
            (9, "player", b"(init l 1 play_on)"),
            (20, "trainer", b"(init ok)"),
            (29, "player", b"(init r 1 play_on)"),
        ]:
            recorder.track(role, INIT, answer, second - 10**9)
    names = ["match1-left1", "match1-trainer", "match2-right1", "match2-trainer"]
    assert sorted(recorded(tmp_path)) == names


def test_a_datagram_waits_less_than_a_second_to_be_written():
    assert tape._PERIOD_S + tape._MOST_DELAY_S < 1


def test_two_proxies_can_share_a_folder(network, tmp_path):
    with network.proxy(tmp_path) as one, network.proxy(tmp_path) as two:
        network.join(one)
        network.join(two)
    assert [len(datagrams) for datagrams in recorded(tmp_path).values()] == [2, 2]


def test_strangers_neither_steer_a_player_nor_push_it_out(network, tmp_path):
    with network.proxy(tmp_path) as port:
        client, seat = network.join(port)
        for _ in range(MAX_CLIENTS + 10):
            stranger = network.socket()
            stranger.sendto(b"(kick 100 0)\0", client.getpeername())
            stranger.sendto(b"(see 0)\0", seat.getpeername())
            stranger.sendto(b"\xff(", ("127.0.0.1", port))
            network.doors[0].recv(100)
        assert passes(client, seat, b"(dash 1)\0")
        assert passes(seat, client, b"(think)\0")
        network.join(port, answer=b"(init l 8 play_on)\0")
    assert [len(datagrams) for _, datagrams in sorted(recorded(tmp_path).items())] == [4, 2]


def test_a_stranger_cannot_answer_for_the_server(network, tmp_path, far_host):
    client, seat = network.socket(), network.socket()
    with network.proxy(tmp_path) as port:
        client.sendto(INIT, ("127.0.0.1", port))
        _, back = network.doors[0].recvfrom(99)
        network.socket(far_host).sendto(b"(init r 1 play_on)\0", back)
        seat.sendto(JOINED, back)
        assert client.recv(99) == JOINED
    assert list(recorded(tmp_path)) == ["match1-left7"]


def test_a_crowd_of_monitors_gives_way_to_a_player(network, tmp_path):
    watching = b"(dispinit version 5)\0", b"(server_param )\0"
    network.doors[0].settimeout(2)
    with network.proxy(tmp_path) as port:
        first, *_ = (network.join(port, *watching) for _ in range(MAX_CLIENTS))
        assert passes(*network.join(port), b"(dash 1)\0")
        assert passes(*first, b"(dispstart)\0")


def test_a_flood_that_outruns_the_disk_ends_its_track_and_fills_no_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(tape, "MAX_BACKLOG_BYTES", 10_000)
    monkeypatch.setattr(tape, "_PERIOD_S", 600)
    recorder = tape.Tape(tmp_path)
    track = recorder.track("player", INIT, JOINED, 0.0)
    assert gzip.decompress(track.path.read_bytes()) == b'{"version": 1}\n'
    for _ in range(100):
        recorder.add(track, "send", bytes(1000), 0.0)
    assert len(recorder._waiting) < 20
    with pytest.raises(RecordingError, match="faster than"):
        recorder.close()


def test_the_server_finds_out_that_a_client_has_died(network, tmp_path, wait_until):
    with network.proxy(tmp_path) as port:
        client, seat = network.join(port)
        client.close()
        with pytest.raises(ConnectionRefusedError):
            wait_until(lambda: not seat.send(b"(think)\0"))


def test_a_full_disk_ends_the_recording_and_not_the_match(
    network, tmp_path, monkeypatch, caplog, wait_until
):
    def play():
        with network.proxy(tmp_path) as port:
            client, seat = network.join(port)
            wait_until(lambda: recorded(tmp_path).get("match1-left7"))
            monkeypatch.setattr(Path, "open", lambda path, mode: open("/dev/full", mode))  # noqa: PTH123, SIM115
            wait_until(lambda: passes(client, seat, b"(dash 1)\0") and "No space" in caplog.text)
            monkeypatch.undo()
            assert passes(seat, client, b"(think)\0")

    if not Path("/dev/full").exists():
        pytest.skip("this system has no /dev/full")
    with pytest.raises(RecordingError, match="No space"):
        play()
    assert recorded(tmp_path)["match1-left7"][0] == ("send", INIT)


@pytest.mark.parametrize("offset", [-2, 0, 2])
@pytest.mark.parametrize("host", ["localhost", "127.0.0.2"])
def test_it_refuses_to_be_its_own_server(tmp_path, host, offset):
    with Proxy(tmp_path, "127.0.0.1:1", port=0) as probe:
        port = probe.address.port
    with pytest.raises(ServerError, match="talk to itself"):
        Proxy(tmp_path, f"{host}:{port + offset}", port=port)


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_the_command_leaves_whole_files_however_it_ends(network, tmp_path, ending, wait_until):
    command = [sys.executable, "-m", "playsense", "soccer", "record", "--json", "--port", "0"]
    command += ["--out", tmp_path, "--server", network.server]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as proxy:
        try:
            client, seat = network.join(int(re.search(rb":(\d+)", proxy.stderr.readline())[1]))
            assert passes(client, seat, b"(dash 1)\0")
            if ending == "SIGKILL":
                wait_until(lambda: len(recorded(tmp_path).get("match1-left7", ())) == 3)
            proxy.send_signal(getattr(signal, ending))
            output, _ = proxy.communicate(timeout=30)
        finally:
            proxy.kill()
    (file,) = tmp_path.iterdir()
    assert len(gzip.decompress(file.read_bytes()).splitlines()) == 4
    if ending == "SIGTERM":
        assert (proxy.returncode, json.loads(output)) == (0, {"datagrams": 3, "files": [str(file)]})
