import json
import signal

import pytest

from playsense.cli.main import STOP_SIGNALS, main


class Cli:
    """Runs commands in this process, from an empty folder."""

    def __init__(self, capsys):
        self.capsys = capsys

    def text(self, line):
        assert main(line.split()) == 0
        return self.capsys.readouterr().out

    def json(self, line):
        return json.loads(self.text(f"{line} --json"))

    def refusal(self, line):
        assert main(line.split()) == 2
        out, err = self.capsys.readouterr()
        assert not out
        assert 1 <= err.count("\n") <= 2
        return err


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    handlers = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    yield Cli(capsys)
    for number, handler in handlers.items():
        signal.signal(number, handler)
