"""A class-balanced sample of a stream of any length, in memory that does not grow with it."""

import random
from collections import Counter, defaultdict
from typing import Generic, TypeVar

T = TypeVar("T")

_HANDFUL = 5000


def in_handfuls(items: list[T]) -> list[list[T]]:
    """Examples in no order, as runs: long enough to look at quickly, and in little memory."""
    return [items[start : start + _HANDFUL] for start in range(0, len(items), _HANDFUL)]


class BalancedSampler(Generic[T]):
    """Keeps a uniform reservoir for each class.

    >>> sampler = BalancedSampler(size=4, seed=0)
    >>> for name in ["common"] * 100 + ["rare"]:
    ...     sampler.offer(name, name)
    >>> sampler.sample()
    ['common', 'common', 'rare', 'rare']

    Attributes:
        offered: How many items of each class have been offered.
        kept: Up to `size` of each class.
    """

    def __init__(self, size: int, seed: int) -> None:
        self.offered: Counter[str] = Counter()
        self._size = size
        self._random = random.Random(seed)
        self.kept: dict[str, list[T]] = defaultdict(list)

    def offer(self, name: str, item: T) -> None:
        self.offered[name] += 1
        kept = self.kept[name]
        if len(kept) < self._size:
            kept.append(item)
        elif (slot := self._random.randrange(self.offered[name])) < self._size:
            kept[slot] = item

    def sample(self) -> list[T]:
        """`size` items, shared evenly among the classes. A scarce class repeats all that it has."""
        sample: list[T] = []
        for rank, (_, kept) in enumerate(sorted(self.kept.items())):
            share = len(range(rank, self._size, len(self.kept)))
            shuffled = self._random.sample(kept, len(kept))
            sample += [shuffled[index % len(kept)] for index in range(share)]
        return sample
