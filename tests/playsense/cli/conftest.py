import json
import signal

import pytest

from playsense.cli.main import main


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
    handler = signal.getsignal(signal.SIGTERM)
    yield Cli(capsys)
    signal.signal(signal.SIGTERM, handler)
