"""`playsense soccer eval`"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from playsense.cli.arguments import PolicyArgument
from playsense.cli.command import Report, table
from playsense.cli.soccer.arguments import Casting, RecordingsArgument, counts
from playsense.imitation.settings import MAX_EXAMPLES
from playsense.policies import locate
from playsense.ranges import MAX_SEED, require_within

if TYPE_CHECKING:
    from playsense.soccer.evaluation import Evaluation


@dataclass(frozen=True, kw_only=True)
class Eval(Casting):
    """Compare a policy's commands with those in recordings that it did not learn from."""

    policy: PolicyArgument
    """A policy file, or a shipped name: krislet or striker."""
    recordings: RecordingsArgument
    """Recordings (.jsonl), the server's logs (.rcg beside .rcl), gzipped or not, or folders."""
    examples: int = 3000
    """The size of the class-balanced sample to test on. A scarce command is repeated."""
    seed: int = 0
    """Fixes the sample."""

    def run(self) -> Report:
        require_within("--examples", self.examples, 1, MAX_EXAMPLES)
        require_within("--seed", self.seed, 0, MAX_SEED)
        from playsense.soccer.evaluation import evaluate
        from robocup_bridge import SoccerPolicy

        policy = SoccerPolicy(locate(self.policy))
        found = evaluate(policy, self.recordings, self.examples, self.seed, self.cast())
        teams = ", ".join(found.teams)
        heading = f"{found.examples:,} examples of {teams}, from {counts(found.available)}"
        return Report(found._asdict(), "\n\n".join([heading, *map(table, _tables(found))]))


def _tables(found: "Evaluation") -> list[list[tuple[object, ...]]]:
    def scores(heading: tuple[str, ...], *columns: dict[str, float]) -> list[tuple[object, ...]]:
        return [heading, *((name, *(f"{f1[name]:.3f}" for f1 in columns)) for name in columns[0])]

    confusion: list[tuple[object, ...]] = [("expert \\ policy", *found.confusion)]
    confusion += [(name, *found.confusion[name].values()) for name in found.available]
    body = scores(
        ("command", "F1", "majority guess", "F1, as they come", "majority guess"),
        *(found.f1, found.majority_f1, found.natural_f1, found.natural_majority_f1),
    )
    sides = [
        scores((slot, "F1", "majority guess"), f1, found.side_majority_f1[slot])
        for slot, f1 in found.side_f1.items()
    ]
    errors: list[tuple[object, ...]] = [("error in", "median", "90th percentile")]
    errors += [
        (" ".join(name.rsplit("_", 1)), f"{median:.2f}", f"{found.p90_error[name]:.2f}")
        for name, median in sorted(found.median_error.items())
    ]
    return [confusion, body, *sides, errors]
