"""`playsense soccer serve`"""

import sys
from dataclasses import dataclass
from pathlib import Path

from playsense.cli.arguments import reserved
from playsense.cli.command import Command, Report, table


@dataclass(frozen=True, kw_only=True)
class Serve(Command):
    """Run the built-in simulator as a soccer server, for one match between any clients."""

    port: int = 6000
    """The UDP port for players and rcssmonitor. 0 takes a free one."""
    host: str = "127.0.0.1"
    """The interface to listen on. 0.0.0.0 lets other machines join, with no password."""
    synchronous: bool = False
    """Go on as soon as every player says (done), and not in real time."""
    seed: int = 0
    """Fixes the player types and the noise. The same commands in the same cycles play alike."""
    half_cycles: int = 3000
    """The length of a half, at ten cycles a second."""
    kick_off_wait: int = 50
    """Cycles from the latest joining to the kick-off (300 for a lone team), if no monitor asks."""
    log: Path | None = None
    """An .rcg or .rcg.gz to write, for the league's monitors."""
    overwrite: bool = False
    """Replace the log if there is one."""

    def run(self) -> Report:
        with reserved("--log", self.log, self.overwrite):
            return self._serve()

    def _serve(self) -> Report:
        from playsense.soccer.contest import watching
        from robocup_bridge import Rules
        from robocup_bridge.server import Server

        rules = Rules(self.half_cycles, self.kick_off_wait)
        server = Server(
            self.host, self.port, synchronous=self.synchronous, seed=self.seed, rules=rules
        )
        with server, watching(rules, log=self.log) as on_step:
            print(f"Waiting for two teams at {server.address}.", file=sys.stderr, flush=True)
            server.run(on_step)

        match = server.simulator.matches[0]
        goals, cycles = match["goals"].tolist(), int(match["time"])
        data = {"teams": server.teams, "goals": goals, "cycles": cycles}
        rows = [*zip(server.teams, goals, strict=False), ("cycles", f"{cycles:,}")]
        return Report(data, table(rows))
