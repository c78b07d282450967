"""The recurrent state of any number of players who share a policy."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from onnx_policy.errors import PolicyError
from onnx_policy.tensors import Arrays, Specs, zeros


class Memory:
    """Each player's state, which starts as zeros.

    The same players usually come again, so their state stays in the batch that the network gave.
    It is taken apart only when they change.

    Attributes:
        batch: The state of the players who were last recalled. Set it to their next state.
    """

    def __init__(self, specs: Specs) -> None:
        self.batch: Arrays = {}
        self._players: tuple[Hashable, ...] = ()
        self._waiting: dict[Hashable, Arrays] = {}
        self._blank = zeros(specs, 1)

    def recall(self, players: Sequence[Hashable]) -> Arrays:
        """Return the state of these players, a row each."""
        players = tuple(players)
        if players != self._players:
            if len(set(players)) < len(players):
                raise PolicyError(f"Each row needs a player of its own, not {list(players)}.")
            self._put_away()
            rows = [self._waiting.pop(player, self._blank) for player in players]
            self.batch = {name: np.concatenate([row[name] for row in rows]) for name in self._blank}
            self._players = players
        return self.batch

    def forget(self, players: Iterable[Hashable] | None) -> None:
        """Drop the state of these players, or of all for None."""
        for player in [*self._players, *self._waiting] if players is None else players:
            self._put_away()
            self._waiting.pop(player, None)

    def _put_away(self) -> None:
        for row, player in enumerate(self._players):
            self._waiting[player] = {name: x[[row]] for name, x in self.batch.items()}
        self._players, self.batch = (), {}
