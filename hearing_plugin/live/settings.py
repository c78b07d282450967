"""The terms of a match, which are also the options of `playsense doom play`."""

import math
from dataclasses import dataclass
from pathlib import Path

from hearing_plugin.checks import check_range
from hearing_plugin.live.errors import MatchError

TICS_PER_MINUTE = 35 * 60
DEFAULT_MINUTES = 3
DEFAULT_PORT = 5029
MAX_PLAYERS = 16
MAX_NAME_LENGTH = 15


@dataclass(frozen=True, kw_only=True)
class Match:
    """Where to play, with whom and for how long."""

    host: int | None = None
    """Host a game for this many players, this one included and bots not. It opens a UDP port."""
    join: str | None = None
    """Join the game at this address, HOST or HOST:PORT. Its host sets the map and the rules."""
    port: int = DEFAULT_PORT
    """The port to host on, or to join at."""
    bots: int = 0
    """Add this many of the engine's bots, the first ones in bots.cfg."""
    minutes: float | None = None
    """Stop after this much game time. With no limit at all: 3, or for as long as the host plays."""
    frag_limit: int | None = None
    """Stop when a player has this many frags."""
    episodes: int | None = None
    """Stop after this many maps, or episodes of a single-player scenario."""
    config: Path | None = None
    """A ViZDoom .cfg file, or the name of a bundled one. The default is the policy's, or cig."""
    wad: Path | None = None
    """A WAD with maps, or the name of a bundled one."""
    map: str | None = None
    """The map, such as map02."""
    window: bool = False
    """Show the game in a window."""
    lockstep: bool = False
    """Make the game wait for each decision, and run as fast as it can, not in real time."""
    lag: int = 0
    """In lock-step, hold each action back by this many tics. Real time has a lag of 1."""
    seed: int | None = None
    """Fixes everything random. Only a lock-step game repeats exactly."""
    name: str = "playsense"
    """The player's name."""
    game_args: str = ""
    """More of the engine's own arguments, as in --game-args="+sv_noautoaim 0"."""
    wait: int = 300
    """Seconds to wait for the other players to join."""

    def check(self) -> None:
        """Raise `MatchError` for terms that make no sense."""
        ranges: dict[str, tuple[float, float]] = {
            "host": (1, MAX_PLAYERS),
            "port": (1, 65_535),
            "bots": (0, MAX_PLAYERS - (self.host or 1)),
            "minutes": (0.001, 1e6),
            "frag_limit": (1, 1_000_000),
            "episodes": (1, 1_000_000_000),
            "lag": (0, 35),
            "seed": (0, 2**32 - 1),
            "wait": (1, 1_000_000),
        }
        for name, (least, most) in ranges.items():
            if (value := getattr(self, name)) is not None:
                check_range(f"--{name.replace('_', '-')}", value, least, most, MatchError)
        if self.join is not None and (self.host or self.bots or self.map):
            raise MatchError("--host, --bots and --map are for the host. Leave them out to --join.")
        if not (self.name.isprintable() and 0 < len(self.name.encode()) <= MAX_NAME_LENGTH):
            raise MatchError(f"Give a name of 1 to {MAX_NAME_LENGTH} bytes, not {self.name!r}.")

    @property
    def address(self) -> str:
        """The host to join, as HOST:PORT."""
        host, _, port = (self.join or "").strip().partition(":")
        return f"{host}:{port or self.port}"

    @property
    def tic_limit(self) -> float:
        """The game time at which to stop."""
        if self.minutes is not None:
            return round(self.minutes * TICS_PER_MINUTE)
        is_bounded = self.join is not None or self.frag_limit or self.episodes
        return math.inf if is_bounded else DEFAULT_MINUTES * TICS_PER_MINUTE
