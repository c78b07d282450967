"""Which matches are learned from and which are held out, and the examples drawn from each."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from playsense.errors import UsageError
from playsense.experiments.run import digest_of
from playsense.imitation.sampling import BalancedSampler, in_handfuls
from playsense.soccer.examples import Sample, draw_sample
from robocup_bridge.decisions import Decision
from robocup_bridge.logs import LOG_SUFFIXES
from robocup_bridge.sources import find_sources

Files = tuple[Path, ...]

_HELD_OUT = 0.2  # Of the folders.


@dataclass(frozen=True)
class Split:
    """The same examples, wherever and however often they are drawn."""

    training: Files
    test: Files
    examples: int
    test_examples: int
    seed: int

    def draw(self) -> tuple[Sample, Sample]:
        """Return the training set and the test set, each with as many of every command."""
        return (
            draw_sample(self.training, self.examples, self.seed),
            draw_sample(self.test, self.test_examples, self.seed),
        )


def divide(recordings: Sequence[Path], test: Sequence[Path]) -> tuple[Files, Files]:
    """Return the files to learn from, and those to test on.

    With no `test`, whole folders are held out, since the files in one may be a match's players.
    """
    files = _find(recordings)
    held_out = _find(test) if test else _last_folders(files)
    training = files if test else [file for file in files if file not in held_out]
    learned_by = {sign: file for file in training for sign in _signs(file)}
    for tested in held_out:
        if shared := learned_by.keys() & _signs(tested):
            learned = learned_by[shared.pop()]
            raise UsageError(
                f"{tested} is of the same match as {learned}, which is learned from.\n"
                "Give different matches to --recordings and to --test."
            )
    return tuple(training), tuple(held_out)


def _find(paths: Sequence[Path]) -> list[Path]:
    """A folder may also hold the server's logs of its matches, which are passed over."""
    files = [file for file in find_sources(paths) if not file.name.lower().endswith(LOG_SUFFIXES)]
    if not files:
        raise UsageError(
            f"{paths[0]} has only a server's logs, and this experiment needs what players saw.\n"
            "Give recordings, such as those of: playsense soccer record"
        )
    return files


def _signs(file: Path) -> tuple[Path, str]:
    """Its match, and its content. One match's files differ only in an end such as left7.jsonl."""
    match = re.sub(r"(left|right)\d+\.jsonl.*", "player", file.name)
    return file.resolve().with_name(match), digest_of(file)


def _by_number(folder: Path) -> str:
    """A key that puts match9 before match10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(folder))


def _last_folders(files: list[Path]) -> list[Path]:
    folders = sorted({file.resolve().parent for file in files}, key=_by_number)
    if len(folders) < 2:
        raise UsageError(
            f"The recordings in {folders[0]} may all be of one match, and a test needs another.\n"
            "Name one with --test, or give each match a folder."
        )
    last = folders[-max(1, round(_HELD_OUT * len(folders))) :]
    return [file for file in files if file.resolve().parent in last]


def subset(sample: Sample, size: int, seed: int) -> Sample:
    """Return a smaller sample that is as balanced."""
    sampler = BalancedSampler[Decision](size, seed)
    for decision in {id(each): each for each in sample.decisions}.values():  # Less the repeats.
        sampler.offer(decision.name, decision)
    return sample._replace(runs=in_handfuls(sampler.sample()))


def distinct(sample: Sample) -> dict[str, int]:
    """Count the different `see` messages for each command. A scarce one's are repeated."""
    views = {(decision.name, id(decision.see)) for decision in sample.decisions}
    return dict(sorted(Counter(name for name, _ in views).items()))
