"""Each player's `sense_body` in a logged cycle, but for its arm, attention, focus and fouls."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from robocup_bridge.actions import VIEW_WIDTHS
from robocup_bridge.percept import Senses
from robocup_bridge.protocol.body import (
    CAPACITY_VERSION,
    COLLISIONS_VERSION,
    Polar,
    SenseBody,
    Stamina,
    Tackling,
    View,
)
from robocup_bridge.show import COLLIDED, COUNTS, TACKLING

_TACKLES, _TACKLE_CYCLES = COUNTS.index("tackle"), 10
_TRUE = ["present", "protocol", "low_quality", "view_width", "stamina", "effort", "capacity"]
_ANY_COLLISION = sum(COLLIDED.values())


class Bodies:
    """Watches three arrays with a row for each player: the truth, the senses, and `SHOWN`."""

    def __init__(self, players: NDArray[np.void], senses: Senses, shown: NDArray[np.void]) -> None:
        self._true, self._felt = players[_TRUE], senses[["speed", "speed_direction", "neck"]]
        self._states, self._counts = shown["state"], shown["counts"][:, : _TACKLES + 1]
        self._tackling = [Tackling(0, 0)] * len(players)

    def feel(self, time: int, indices: Iterable[int]) -> Iterator[tuple[int, SenseBody]]:
        """Call it once a cycle, as that is how a tackle wears off."""
        true, felt = self._true.tolist(), self._felt.tolist()
        states, counts = self._states.tolist(), self._counts.tolist()
        for index in indices:
            present, version, low_quality, width, stamina, effort, capacity = true[index]
            if not present:
                continue
            (speed, heading, neck), state = felt[index], states[index]
            tackles = counts[index].pop()
            body = SenseBody(
                time,
                _view(low_quality, width),
                Stamina(stamina, effort, capacity if version >= CAPACITY_VERSION else None),
                Polar(round(speed * 100) / 100, heading),
                neck,
                None,
                None,
                self._tackle(index, state, tackles),
                _collisions(state & _ANY_COLLISION) if version >= COLLISIONS_VERSION else None,
                None,
                None,
                dict(zip(COUNTS, counts[index], strict=False)),
            )
            yield index, body

    def _tackle(self, index: int, state: int, tackles: int) -> Tackling:
        cycles_left, earlier_tackles = self._tackling[index]
        if cycles_left or tackles != earlier_tackles:
            cycles_left = _TACKLE_CYCLES if tackles > earlier_tackles else cycles_left
            self._tackling[index] = Tackling(cycles_left - 1 if state & TACKLING else 0, tackles)
        return self._tackling[index]


@cache
def _view(low_quality: bool, width: int) -> View:
    return View("low" if low_quality else "high", VIEW_WIDTHS[width])


@cache
def _collisions(state: int) -> tuple[str, ...]:
    return tuple(name for name, bit in COLLIDED.items() if state & bit)
