"""`playsense soccer train`"""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from playsense.cli.arguments import require_at_least, require_writable
from playsense.cli.command import Command, Report, table
from playsense.cli.soccer.arguments import RecordingsArgument, counts
from playsense.imitation.settings import ImitationSettings
from playsense.soccer.settings import PracticeSettings


@dataclass(frozen=True, kw_only=True)
class Train(Command):
    """Learn a player from pictures of what recorded players saw, and what they did."""

    recordings: RecordingsArgument = ()
    """Recordings (.jsonl or .jsonl.gz), or folders of them. With --expert there may be none."""
    out: Path
    """The policy file to write, such as player.onnx."""
    examples: int | None = None
    """How many decisions to sample: 6,000, as many of each command, or with a memory 60,000."""
    body: bool = False
    """Also give it its stamina and speed, the play mode, its number and the age of its view."""
    overwrite: bool = False
    """Replace the policy file if there is one."""
    learner: ImitationSettings = field(default_factory=ImitationSettings)
    practice: PracticeSettings = field(default_factory=PracticeSettings)

    def run(self) -> Report:
        usual = 60_000 if self.learner.memory_units else 6000
        examples = usual if self.examples is None else self.examples
        require_at_least(1, "--examples", examples)
        self.learner.check()
        self.practice.check()
        require_writable("--out", self.out, self.overwrite)
        from playsense.soccer.training import train

        sample = train(self.recordings, self.out, examples, self.learner, self.body, self.practice)
        data = {"examples": len(sample.decisions), "available": sample.available}
        data |= {"policy": str(self.out), **asdict(sample.habits)}
        habits = sample.habits
        rows = [
            ("examples", f"{len(sample.decisions):,}, from {counts(sample.available)}"),
            ("protocol", f"{habits.protocol:g}"),
            ("view", f"{habits.view_width}, {habits.view_quality} quality"),
            ("cycles a decision", habits.cycles_per_decision),
            ("policy", self.out),
        ]
        if (practice := self.practice).expert:
            played = f"{practice.rounds} rounds of about {practice.decisions:,} decisions"
            rows.insert(1, ("practice", f"{played}, with {practice.expert}"))
        return Report(data, table(rows))
