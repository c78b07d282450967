"""Scripted players. They get the same senses as a learned player, and nothing else."""

from robocup_bridge.errors import MatchError
from robocup_bridge.experts.krislet import Krislet
from robocup_bridge.experts.striker import Striker
from robocup_bridge.team import Team

EXPERTS = {"krislet": Krislet, "striker": Striker}
PREFIX = "expert:"


def expert(name: str, size: int, seed: int = 0) -> Team:
    """A team of `size` scripted players. `name` may have "expert:" before it."""
    if (kind := EXPERTS.get(name.removeprefix(PREFIX))) is None:
        known = " or ".join(PREFIX + each for each in EXPERTS)
        raise MatchError(f"There is no expert called {name!r}. Use {known}.")
    team: Team = kind(size, seed)
    return team
