"""`playsense soccer play`"""

from collections import Counter
from dataclasses import dataclass

from playsense.cli.arguments import PolicyArgument
from playsense.cli.command import Command, Report, table
from playsense.cli.soccer.arguments import counts, find_team
from playsense.ranges import MAX_SEED, require_within


@dataclass(frozen=True, kw_only=True)
class Play(Command):
    """Field a team on a soccer server, until the final whistle."""

    policy: PolicyArgument
    """A policy file, a shipped name (krislet, striker), expert:krislet or expert:striker."""
    server: str = "127.0.0.1:6000"
    """HOST or HOST:PORT."""
    team: str = "playsense"
    """The team's name. The first team to join plays on the left."""
    players: int | None = None
    """How many, 1 to 11. By default 5, all of a league team, or 1 with --number or --goalie."""
    number: int | None = None
    """Whose part the first player plays. By default, that of the shirt that the server gives it."""
    goalie: bool = False
    """The first player joins as the goalie. A league team's clone knows its own without this."""
    seed: int = 0
    """Fixes the places that expert:krislet takes."""

    def run(self) -> Report:
        require_within("--seed", self.seed, 0, MAX_SEED)
        from tqdm import tqdm

        from robocup_bridge import MatchState, play
        from robocup_bridge.traffic import side_name

        policy = find_team(self.policy)
        with tqdm(desc="playing", unit="cycle", leave=False, disable=None) as bar:

            def show(state: MatchState) -> None:
                status = f"{state.goals[0]}-{state.goals[1]}, {state.play_mode}"
                # While the clock stands still, as before the kick-off, only this redraws the bar.
                bar.set_postfix_str(status, refresh=state.time == bar.n)
                bar.update(state.time - bar.n)

            end = play(
                policy,
                self.server,
                self.team,
                self.players,
                number=self.number,
                goalie=self.goalie,
                seed=self.seed,
                on_step=show,
            )

        ours, theirs = end.goals if end.side == "l" else end.goals[::-1]
        data = {
            "side": end.side,
            "goals": end.goals,
            "cycles": end.time,
            "decisions": end.decisions,
            "errors": end.errors,
        }
        rows = [
            ("side", side_name(end.side)),
            ("goals", f"{ours} for, {theirs} against"),
            ("cycles", f"{end.time:,}"),
            ("decisions", f"{end.decisions:,}"),
            ("error replies", counts(Counter(end.errors)) or "none"),
        ]
        return Report(data, table(rows))
