"""`playsense soccer record`"""

import contextlib
import logging
import sys
from dataclasses import dataclass, field
from pathlib import Path

from playsense.cli.arguments import require_writable, reserved
from playsense.cli.command import Command, Report, table
from playsense.cli.soccer.arguments import find_team
from playsense.errors import UsageError
from playsense.soccer.settings import MatchSettings


@dataclass(frozen=True, kw_only=True)
class ProxySettings:
    server: str = "127.0.0.1:6000"
    """The soccer server, as HOST or HOST:PORT."""
    port: int = 6100
    """Where the team is to connect. Trainer and coaches use the next two. 0 takes free ones."""
    host: str = "127.0.0.1"
    """The interface to listen on. 0.0.0.0 lets other machines join, with no password."""
    coach_ports: tuple[int, int] | None = None
    """The server's coach_port and olcoach_port, if they are not the two after its port."""


@dataclass(frozen=True, kw_only=True)
class Record(Command):
    """Record any team, as a proxy between it and its server, or an --expert in the simulator."""

    out: Path
    """The folder for the recordings."""
    proxy: ProxySettings = field(default_factory=ProxySettings)
    expert: str | None = None
    """Record krislet or striker in the built-in simulator, with no server."""
    opponent: str | None = None
    """The expert's: a policy or expert:NAME, which is not recorded. By default it plays itself."""
    overwrite: bool = False
    """Replace an expert's recordings of the same names. The proxy replaces nothing."""
    settings: MatchSettings = field(default_factory=MatchSettings)

    def run(self) -> Report:
        if self.expert is not None and self.proxy != ProxySettings():
            raise UsageError("An --expert needs no server. Leave out either it or the addresses.")
        if self.expert is None and (self.opponent or self.settings != MatchSettings()):
            raise UsageError(
                "--opponent, --players, --matches, --seed and --half-cycles need an --expert.\n"
                "Without one, `record` is a proxy, and the server sets the match."
            )
        return self._record_teams() if self.expert is None else self._record_expert(self.expert)

    def _record_teams(self) -> Report:
        require_writable("--out", self.out / "recording", overwrite=True)
        from robocup_bridge.proxy import Proxy

        news = logging.getLogger("robocup_bridge.proxy")
        news.setLevel(logging.INFO)
        news.addHandler(logging.StreamHandler())
        with Proxy(self.out, **vars(self.proxy)) as proxy, contextlib.suppress(KeyboardInterrupt):
            port = proxy.address.port
            print(
                f"Waiting for teams at {proxy.address} (trainer {port + 1}, coaches {port + 2}), "
                f"to pass on to {proxy.server}. Ctrl-C ends the recording.",
                file=sys.stderr,
                flush=True,
            )
            proxy.run()
        files, datagrams = list(map(str, proxy.recorded)), sum(proxy.recorded.values())
        rows = [("files", len(files)), ("datagrams", f"{datagrams:,}"), ("folder", self.out)]
        return Report({"datagrams": datagrams, "files": files}, table(rows))

    def _record_expert(self, expert: str) -> Report:
        from playsense.soccer.recording import files_for, record_expert

        files = files_for(self.out, self.settings)
        opponent = None if self.opponent is None else find_team(self.opponent)
        with reserved("--out", files[0], self.overwrite):  # Every such run begins with that file.
            for file in files[1:]:
                require_writable("--out", file, self.overwrite)
            decisions = record_expert(expert, opponent, self.out, self.settings)
        data = {"decisions": decisions, "files": list(map(str, files))}
        rows = [("matches", len(files)), ("decisions", f"{decisions:,}"), ("folder", self.out)]
        return Report(data, table(rows))
