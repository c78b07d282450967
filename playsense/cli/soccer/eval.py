"""`playsense soccer eval`"""

from dataclasses import dataclass

from playsense.cli.arguments import PolicyArgument, require_at_least
from playsense.cli.command import Command, Report, table
from playsense.cli.soccer.arguments import RecordingsArgument, counts
from playsense.policies import locate


@dataclass(frozen=True, kw_only=True)
class Eval(Command):
    """Compare a policy's commands with those in recordings that it did not learn from."""

    policy: PolicyArgument
    """A policy file, or a shipped name: krislet or striker."""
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
        heading = f"{found.examples:,} examples, from {counts(found.available)}"
        return Report(found._asdict(), "\n\n".join([heading, table(commands), table(errors)]))
