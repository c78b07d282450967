"""A balanced sample of the decisions in recordings, and the habits of those who made them."""

import os
from collections import Counter
from collections.abc import Iterable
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


class Sample(NamedTuple):
    decisions: list[Decision]
    available: dict[str, int]  # How many of each command the recordings hold.
    habits: Habits  # The commonest.


def draw_sample(recordings: Paths, size: int, seed: int) -> Sample:
    """Read the recordings once, keeping `size` decisions with as many of each command."""
    sampler = BalancedSampler[Decision](size, seed)
    habits: Counter[Habits] = Counter()
    pauses: Counter[int] = Counter()
    files = find_recordings(recordings)
    for file in tqdm(files, "reading", unit="file", leave=False, disable=None):
        for decision in read_decisions(file):
            sampler.offer(decision.command.head, decision)
            habits[decision.habits] += 1
            if decision.ms_since_previous is not None:
                pauses[max(1, round(decision.ms_since_previous / CYCLE_MS))] += 1

    if not habits:
        raise no_decisions(files[0] if len(files) == 1 else f"any of the {len(files)} recordings")
    if size < len(sampler.offered):
        raise UsageError(
            f"{size} examples are too few for {len(sampler.offered)} commands. Raise --examples."
        )
    usual = max(habits, key=habits.__getitem__)
    period = max(pauses, key=pauses.__getitem__, default=1)
    available = dict(sorted(sampler.offered.items()))
    return Sample(sampler.sample(), available, replace(usual, cycles_per_decision=period))


def no_decisions(where: object) -> RecordingError:
    return RecordingError(
        f"No dash, turn or kick follows a `see` in {where}.\n"
        "A recording must hold a player's traffic in both directions, from its `init` on."
    )


def parameters_of(command: BodyCommand) -> dict[str, float]:
    """The parameters that a command was given, by name."""
    return {name: value for name, value in vars(command).items() if value is not None}
