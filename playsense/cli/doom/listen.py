"""`playsense doom listen`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from hearing_plugin.live.settings import Match
from playsense.cli.arguments import reserved
from playsense.cli.command import Command, Report, table
from playsense.cli.doom.play import INTERRUPTED
from playsense.errors import UsageError
from playsense.policies import locate
from playsense.ranges import require_within

MAX_SECONDS = 21_600  # A WAV file holds 4 GB, which at 44,100 Hz is under seven hours.


@dataclass(frozen=True, kw_only=True)
class Listen(Command):
    """Hear a scenario as its player does: a random agent, a policy, or you."""

    scenario: Positional[Annotated[Path, arg(metavar="SCENARIO_OR_WAD")]]
    """A ViZDoom .cfg file or a WAD, or the name of a bundled one, such as `deathmatch`."""
    out: Path = Path("listen.mp4")
    """A .wav file, or an .mp4 that also shows the view, the map and each sound's path."""
    overwrite: bool = False
    """Replace that file if there is one."""
    policy: str | None = None
    """Let this policy file, or shipped name, play."""
    person: bool = False
    """Play it yourself, in a window."""
    emitters: tuple[str, ...] = ()
    """More sounds, such as beacon@512,64 or alarm.wav@0,0 or footsteps@DoomImp:while_moving."""
    no_game_sounds: bool = False
    """Leave out the game's own sounds, which need OpenAL."""
    seconds: float = 20
    """Of game time, which includes any wait that a scenario has before each episode."""
    map: str | None = None
    """The map, such as map02."""
    bots: int = 0
    """Make it a deathmatch against this many bots."""
    seed: int = 0
    """Fixes everything random."""

    def run(self) -> Report:
        self._check()
        is_wad = self.scenario.suffix.lower() in (".wad", ".pk3")
        match = Match(
            config=None if is_wad else self.scenario,
            wad=self.scenario if is_wad else None,
            map=self.map,
            bots=self.bots,
            minutes=self.seconds / 60,
            lockstep=not self.person,
            seed=self.seed,
        )
        match.check()
        policy = None if self.policy is None else locate(self.policy)

        from hearing_plugin import openal
        from playsense.doom.listen import choose_agent, listen, parse_emitter
        from playsense.doom.progress import match_progress

        if not (self.no_game_sounds or openal.is_installed()):
            raise UsageError(
                f"The game's sounds need OpenAL. {openal.REMEDY}\n"
                "Or hear only --emitters, with --no-game-sounds."
            )
        agent = choose_agent(policy, self.person, self.seed)
        emitters = list(map(parse_emitter, self.emitters))
        sounds = [Path(str(emitter.sound)) for emitter in emitters]
        with reserved("--out", self.out, self.overwrite, sounds), match_progress(match) as on_step:
            kept = listen(agent, match, emitters, not self.no_game_sounds, self.out, on_step)
        data = {"out": str(self.out), "seconds": round(kept.seconds, 2)}
        return Report(data, table(list(data.items())), INTERRUPTED if kept.was_interrupted else 0)

    def _check(self) -> None:
        if self.out.suffix.lower() not in (".wav", ".mp4"):
            raise UsageError(f"Give --out a name that ends in .wav or .mp4, not {self.out}.")
        if self.policy and self.person:
            raise UsageError("Only one can play. Give either --policy or --person.")
        require_within("--seconds", self.seconds, 1, MAX_SECONDS)
