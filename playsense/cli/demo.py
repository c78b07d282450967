"""`playsense demo`"""

from dataclasses import dataclass
from pathlib import Path

from playsense.cli.command import Command, Report, table
from playsense.doom.settings import TaskSettings
from playsense.policies import shipped
from playsense.ranges import MAX_SEED, require_within
from playsense.soccer.settings import MatchSettings

MAZES = 20
MAZES_FILMED = 3
TEAMS = ("striker", "expert:krislet")
HALF_CYCLES = 200


@dataclass(frozen=True, kw_only=True)
class Demo(Command):
    """Watch an agent find its way by ear, and a soccer team that learned from pictures."""

    out: Path = Path("playsense-demo")
    """The folder for maze.mp4 and soccer.mp4, which replace those of an earlier demo."""
    seed: int = 0
    """Chooses the mazes and the match."""

    def run(self) -> Report:
        require_within("--seed", self.seed, 0, MAX_SEED)

        from playsense.doom.film import filming
        from playsense.doom.scores import evaluate
        from playsense.soccer.contest import hold

        maze_video, soccer_video = self.out / "maze.mp4", self.out / "soccer.mp4"
        with filming(maze_video, TaskSettings(), MAZES_FILMED) as on_step:
            hearing = evaluate(shipped("maze"), TaskSettings(), MAZES, self.seed, on_step)
        muted = evaluate(shipped("maze"), TaskSettings(mute=True), MAZES, self.seed)
        match = MatchSettings(seed=self.seed, half_cycles=HALF_CYCLES)
        soccer = hold(shipped("striker"), TEAMS[1], match, TEAMS, soccer_video)

        scores = [
            (f"{MAZES} new mazes", "success (95% interval)", "mean tics"),
            ("with hearing", *hearing.cells()),
            ("muted", *muted.cells()),
        ]
        text = (
            f"{table(scores)}\n"
            f"Watch, with headphones: {maze_video}\n\n"
            f"In {2 * HALF_CYCLES // 10} seconds of five-a-side soccer, players that learned from "
            f"pictures scored {soccer.goals[0]}, and Krislet's script {soccer.goals[1]}.\n"
            f"Watch: {soccer_video}"
        )
        data = {
            "maze": {
                "hearing": hearing._asdict(),
                "muted": muted._asdict(),
                "video": str(maze_video),
            },
            "soccer": {"goals": soccer.goals, "video": str(soccer_video)},
        }
        return Report(data, text)
