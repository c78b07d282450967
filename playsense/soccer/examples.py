"""A sample of the decisions in recordings, and the habits of those who made them."""

import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from tqdm import tqdm

from playsense.errors import UsageError
from playsense.imitation.sampling import BalancedSampler
from robocup_bridge import RecordingError
from robocup_bridge.decisions import Decision, read_decisions
from robocup_bridge.habits import CYCLE_MS, Habits
from robocup_bridge.protocol.commands import BodyCommand
from robocup_bridge.recording import find_recordings

Paths = Iterable[str | os.PathLike[str]]


ANGLE = "direction"  # The parameter that goes round. The moment of a turn does not.
RUN_LENGTH = 400  # Decisions in a row, for a learner with a memory.


class Sample(NamedTuple):
    runs: list[list[Decision]]  # Each is one player's, in order.
    available: dict[str, int]  # How many of each command the recordings hold.
    habits: Habits  # The commonest.

    @property
    def decisions(self) -> list[Decision]:
        return [decision for run in self.runs for decision in run]


def read_all(recordings: Paths, body: bool) -> Iterator[tuple[Hashable, Decision]]:
    """Every decision, with something that stands for the player who made it."""
    files = find_recordings(recordings)
    is_empty = True
    for file in tqdm(files, "reading", unit="file", leave=False, disable=None):
        for decision in read_decisions(file, body):
            is_empty = False
            yield (file, decision.who), decision
    if is_empty:
        where = files[0] if len(files) == 1 else f"any of the {len(files)} recordings"
        raise no_decisions(where, body)


def draw_sample(
    recordings: Paths, size: int, seed: int, *, body: bool = False, in_runs: bool = False
) -> Sample:
    """Read the recordings once, keeping `size` decisions with as many of each command.

    With `in_runs` it keeps about that many, in runs of consecutive ones, as they come.
    """
    sampler = BalancedSampler[list[Decision]](-(-size // RUN_LENGTH) if in_runs else size, seed)
    latest_runs: dict[Hashable, list[Decision]] = defaultdict(list)
    commands: Counter[str] = Counter()
    habits: Counter[Habits] = Counter()
    pauses: Counter[int] = Counter()
    for player, decision in read_all(recordings, body):
        if not in_runs:
            sampler.offer(decision.command.head, [decision])
        else:
            if not (run := latest_runs[player]):
                sampler.offer("run", run)  # It goes on growing there.
            run.append(decision)
            if len(run) == RUN_LENGTH:
                del latest_runs[player]
        commands[decision.command.head] += 1
        habits[decision.habits] += 1
        if decision.ms_since_previous is not None:
            pauses[max(1, round(decision.ms_since_previous / CYCLE_MS))] += 1

    require_enough(size, len(commands))
    usual = max(habits, key=habits.__getitem__)
    period = max(pauses, key=pauses.__getitem__, default=1)
    runs = sampler.sample()
    if in_runs:  # The sampler repeats what is scarce, which serves only to balance commands.
        runs = list({id(run): run for run in runs}.values())
    return Sample(runs, dict(sorted(commands.items())), replace(usual, cycles_per_decision=period))


def require_enough(size: int, commands: int) -> None:
    if size < commands:
        raise UsageError(f"{size} examples are too few for {commands} commands. Raise --examples.")


def no_decisions(where: object, body: bool) -> RecordingError:
    sensed = "a `see` and a `sense_body`" if body else "a `see`"
    return RecordingError(
        f"No dash, turn or kick follows {sensed} in {where}.\n"
        "A recording must hold a player's traffic in both directions, from its `init` on."
    )


def parameters_of(command: BodyCommand) -> dict[str, float]:
    """The parameters that a command was given, by name."""
    return {name: value for name, value in vars(command).items() if value is not None}
