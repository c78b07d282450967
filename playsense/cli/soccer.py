"""`playsense soccer`: learn a player from recordings, judge it, film it and field it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated

from tyro.conf import Positional, arg

from playsense.cli.arguments import PolicyArgument, require_at_least, require_writable
from playsense.cli.command import Command, Report, table
from playsense.errors import UsageError
from playsense.imitation.settings import ImitationSettings
from playsense.policies import locate

RecordingsArgument = Positional[Annotated[tuple[Path, ...], arg(metavar="RECORDING...")]]


@dataclass(frozen=True, kw_only=True)
class Train(Command):
    """Learn a player from pictures of what recorded players saw, and what they did."""

    recordings: RecordingsArgument
    """Recordings (.jsonl or .jsonl.gz), or folders of them."""
    out: Path
    """The policy file to write, such as player.onnx."""
    examples: int = 6000
    """The size of the class-balanced sample to learn from. A scarce command is repeated."""
    overwrite: bool = False
    """Replace the policy file if there is one."""
    learner: ImitationSettings = field(default_factory=ImitationSettings)

    def run(self) -> Report:
        require_at_least(1, "--examples", self.examples)
        self.learner.check()
        require_writable("--out", self.out, self.overwrite)
        from playsense.soccer.training import train

        sample = train(self.recordings, self.out, self.examples, self.learner)
        data = {"examples": len(sample.decisions), "available": sample.available}
        data |= {"policy": str(self.out), **asdict(sample.habits)}
        habits = sample.habits
        rows = [
            ("examples", f"{len(sample.decisions):,}, from {_counts(sample.available)}"),
            ("protocol", f"{habits.protocol:g}"),
            ("view", f"{habits.view_width}, {habits.view_quality} quality"),
            ("cycles a decision", habits.cycles_per_decision),
            ("policy", self.out),
        ]
        return Report(data, table(rows))


@dataclass(frozen=True, kw_only=True)
class Eval(Command):
    """Compare a policy's commands with those in recordings that it did not learn from."""

    policy: PolicyArgument
    """A policy file, or the shipped `krislet`."""
    recordings: RecordingsArgument
    """Recordings (.jsonl or .jsonl.gz), or folders of them."""
    examples: int = 3000
    """The size of the class-balanced sample to test on. A scarce command is repeated."""
    seed: int = 0
    """Fixes the sample."""

    def run(self) -> Report:
        require_at_least(1, "--examples", self.examples)
        require_at_least(0, "--seed", self.seed)
        from playsense.soccer.evaluation import evaluate
        from robocup_bridge import SoccerPolicy

        policy = SoccerPolicy(locate(self.policy))
        found = evaluate(policy, self.recordings, self.examples, self.seed)
        commands = [
            ("expert \\ policy", *found.confusion, "F1"),
            *(
                (name, *found.confusion[name].values(), f"{found.f1[name]:.3f}")
                for name in found.available
            ),
            ("macro", *("" for _ in found.confusion), f"{found.f1['macro']:.3f}"),
        ]
        errors = [
            ("error in", "median", "90th percentile"),
            *(
                (name.replace("_", " "), f"{median:.2f}", f"{found.p90_error[name]:.2f}")
                for name, median in found.median_error.items()
            ),
        ]
        heading = f"{found.examples:,} examples, from {_counts(found.available)}"
        return Report(found._asdict(), "\n\n".join([heading, table(commands), table(errors)]))


@dataclass(frozen=True, kw_only=True)
class Play(Command):
    """Field a team of learned players on a soccer server, until the final whistle."""

    policy: PolicyArgument
    """A policy file, or the shipped `krislet`."""
    server: str = "127.0.0.1:6000"
    """HOST or HOST:PORT."""
    team: str = "playsense"
    """The team's name. The first team to join plays on the left."""
    players: int = 5
    """How many to field, 1 to 11."""

    def run(self) -> Report:
        from tqdm import tqdm

        from robocup_bridge.match import MAX_PLAYERS, MatchState, play

        if not 1 <= self.players <= MAX_PLAYERS:
            raise UsageError(f"--players must be 1 to {MAX_PLAYERS}, not {self.players}.")
        policy = locate(self.policy)
        with tqdm(desc="playing", unit="cycle", leave=False, disable=None) as bar:

            def show(state: MatchState) -> None:
                status = f"{state.goals[0]}-{state.goals[1]}, {state.play_mode}"
                # While the clock stands still, as before the kick-off, only this redraws the bar.
                bar.set_postfix_str(status, refresh=state.time == bar.n)
                bar.update(state.time - bar.n)

            end = play(policy, self.server, self.team, self.players, on_step=show)

        ours, theirs = end.goals if end.side == "l" else end.goals[::-1]
        data = {
            "side": end.side,
            "goals": end.goals,
            "cycles": end.time,
            "decisions": end.decisions,
            "errors": end.errors,
        }
        rows = [
            ("side", "left" if end.side == "l" else "right"),
            ("goals", f"{ours} for, {theirs} against"),
            ("cycles", f"{end.time:,}"),
            ("decisions", f"{end.decisions:,}"),
            ("error replies", _counts(Counter(end.errors)) or "none"),
        ]
        return Report(data, table(rows))


@dataclass(frozen=True, kw_only=True)
class Replay(Command):
    """Film what a recorded player saw, with its command beside the policy's."""

    policy: PolicyArgument
    """A policy file, or the shipped `krislet`."""
    recording: Positional[Annotated[Path, arg(metavar="RECORDING")]]
    """A recording (.jsonl or .jsonl.gz), or a folder of them."""
    out: Path = Path("replay.mp4")
    """The video to write."""
    player: str | None = None
    """Whom to follow, such as left2. The default is the first to decide anything."""
    decisions: int | None = None
    """Stop after this many. The default is all."""
    overwrite: bool = False
    """Replace the video if there is one."""

    def run(self) -> Report:
        if self.decisions is not None:
            require_at_least(1, "--decisions", self.decisions)
        require_writable("--out", self.out, self.overwrite)
        from playsense.soccer.replay import replay
        from robocup_bridge import SoccerPolicy

        policy = SoccerPolicy(locate(self.policy))
        done = replay(policy, self.recording, self.out, self.player, self.decisions)
        rows = [
            ("player", done.player),
            ("decisions", f"{done.decisions:,}"),
            ("same command", f"{done.agreement:.1%}"),
            ("video", self.out),
        ]
        return Report({**done._asdict(), "video": str(self.out)}, table(rows))


COMMANDS = {"train": Train, "eval": Eval, "play": Play, "replay": Replay}


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
