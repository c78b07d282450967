"""The settings of simulated matches, and of practice in them."""

from dataclasses import dataclass

from playsense.errors import UsageError


@dataclass(frozen=True, kw_only=True)
class MatchSettings:
    players: int = 5
    """On each side, 1 to 11."""
    matches: int = 1
    """How many to play."""
    seed: int = 0
    """Fixes the noise, the player types and everything else that is random."""
    half_cycles: int = 3000
    """The length of a half, at ten cycles a second."""


@dataclass(frozen=True, kw_only=True)
class PracticeSettings:
    expert: str | None = None
    """Also play in the simulator, with this expert saying what was right: krislet or striker."""
    rounds: int = 6
    """How many times to play and then study (DAgger). The expert plays all of the first."""
    decisions: int = 20_000
    """About how many to play in a round."""

    def check(self) -> None:
        for name in ("rounds", "decisions"):
            if getattr(self, name) < 1:
                raise UsageError(f"--{name} must be at least 1, not {getattr(self, name)}.")
