"""`playsense soccer train`"""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from playsense.cli.arguments import reserved
from playsense.cli.command import Report, table
from playsense.cli.soccer.arguments import Casting, RecordingsArgument, counts
from playsense.errors import UsageError
from playsense.imitation.settings import MAX_EXAMPLES
from playsense.ranges import require_within
from playsense.soccer.settings import PRESETS, LearnerOptions, PracticeSettings


@dataclass(frozen=True, kw_only=True)
class Train(Casting):
    """Learn a player from pictures of what recorded players saw, and what they did.

    If it is interrupted, the same command goes on from where it stopped.
    """

    recordings: RecordingsArgument = ()
    """Recordings (.jsonl), the server's logs (.rcg beside .rcl), gzipped or not, or folders."""
    out: Path
    """The policy file to write, such as player.onnx."""
    preset: Literal["reactive", "league", "paper"] | None = None
    """Learn from the latest view, from a recollection of all, or by the recipe of Floyd, Turner
    and Aha (2017). By default the recordings decide between the first two."""
    examples: int | None = None
    """How many decisions to sample: 6,000, or 60,000 with a memory, 200,000 for league and
    1,617 for paper."""
    body: bool = False
    """Also give it its stamina and speed, the play mode, its number and the age of its view."""
    overwrite: bool = False
    """Replace the policy file if there is one."""
    learner: LearnerOptions = field(default_factory=LearnerOptions)
    practice: PracticeSettings = field(default_factory=PracticeSettings)

    def run(self) -> Report:
        require_within("--examples", self.examples, 1, MAX_EXAMPLES // 2)
        self.learner.over(PRESETS["reactive"].settings).check()
        (practice := self.practice).check()
        if practice.expert and self.preset not in (None, "reactive"):
            raise UsageError("Only a reactive student can practise. Drop --expert or --preset.")
        if self.preset == "paper" and (self.body or self.learner.memory_units):
            raise UsageError("The paper's networks only see. Drop --body and --memory-units.")
        if self.out.name.lower().removesuffix(".gz").endswith((".jsonl", ".rcg", ".rcl")):
            raise UsageError(f"{self.out} is the name of a recording. Give --out a .onnx file.")
        with reserved("--out", self.out, self.overwrite, self.recordings):
            return self._train()

    def _train(self) -> Report:
        from playsense.soccer.reading import survey
        from robocup_bridge.observation import BODY, RECOLLECTED
        from robocup_bridge.pictures.views import VIEW_NAMES

        practice, cast, name = self.practice, self.cast(), self.preset or "reactive"
        if not (self.preset or practice.expert):
            census = survey(self.recordings, cast)
            # A body or a memory lets a reactive student follow any expert with a fixed neck.
            is_equipped = self.body or self.learner.memory_units
            if census.turn_their_necks() if is_equipped else census.shows_a_world_model():
                name = "league"
        if name == "league" and self.body:
            raise UsageError("A league team's student senses its body already. Drop --body.")
        settings = self.learner.over(PRESETS[name].settings)
        examples = self.examples or (60_000 if settings.memory_units else PRESETS[name].examples)
        inputs = RECOLLECTED if name == "league" else (*VIEW_NAMES, *[BODY] * self.body)
        from playsense.soccer.paper import train_as_paper  # Only now, as torch takes seconds.
        from playsense.soccer.training import train

        if name == "paper":
            sample = train_as_paper(self.recordings, self.out, examples, settings, cast)
        else:
            sample = train(self.recordings, self.out, examples, settings, inputs, cast, practice)

        habits = sample.habits
        commands = {slot: list(map(str, forms)) for slot, forms in sample.repertoire.items()}
        data = {"examples": len(sample.decisions), "available": sample.available, "preset": name}
        data |= {"teams": sample.teams, "commands": commands}
        data |= {"policy": str(self.out), **asdict(habits)}
        rows = [
            ("teams", ", ".join(sample.teams)),
            ("preset", name),
            ("examples", f"{len(sample.decisions):,}, from {counts(sample.available)}"),
            *((f"{slot} commands", ", ".join(forms)) for slot, forms in commands.items()),
            ("protocol", f"{habits.protocol:g}"),
            ("usual view", f"{habits.view_width}, {habits.view_quality} quality"),
            ("cycles a decision", habits.cycles_per_decision),
            ("goalie", habits.goalie or "none"),
            ("policy", self.out),
        ]
        if practice.expert:
            played = f"{practice.rounds} rounds of about {practice.decisions:,} decisions"
            rows.insert(3, ("practice", f"{played}, with {practice.expert}"))
        return Report(data, table(rows))
