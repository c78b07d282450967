"""Each player's `sense_body` in a logged cycle, but for its arm, attention, focus and fouls."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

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
from robocup_bridge.server.show import COLLIDED, COUNTS, TACKLING, TACKLING_IN_VAIN
from robocup_bridge.simulator.rules import TACKLE_CYCLES

_TACKLES, _ANY_TACKLE = COUNTS.index("tackle"), TACKLING | TACKLING_IN_VAIN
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
            kicks, dashes, turns, catches, moves, necks, views, says, tackles = counts[index]
            if self._tackling[index] != (0, tackles):
                self._wear_off_tackle(index, state, tackles)
            body = SenseBody(
                time,
                _view(low_quality, width),
                Stamina(stamina, effort, capacity if version >= CAPACITY_VERSION else None),
                _speed(speed, heading),
                neck,
                None,
                None,
                self._tackling[index],
                _collisions(state & _ANY_COLLISION) if version >= COLLISIONS_VERSION else None,
                None,
                None,
                {
                    "kick": kicks,
                    "dash": dashes,
                    "turn": turns,
                    "say": says,
                    "turn_neck": necks,
                    "catch": catches,
                    "move": moves,
                    "change_view": views,
                },
            )
            yield index, body

    def _wear_off_tackle(self, index: int, state: int, tackles: int) -> None:
        cycles_left, earlier_tackles = self._tackling[index]
        cycles_left = TACKLE_CYCLES if tackles > earlier_tackles else max(cycles_left, 1)
        self._tackling[index] = Tackling(cycles_left - 1 if state & _ANY_TACKLE else 0, tackles)


@lru_cache(maxsize=2**15)
def _speed(speed: float, heading: float) -> Polar:
    return Polar(round(speed, 2), heading)


@cache
def _view(low_quality: bool, width: int) -> View:
    return View("low" if low_quality else "high", VIEW_WIDTHS[width])


@cache
def _collisions(state: int) -> tuple[str, ...]:
    return tuple(name for name, bit in COLLIDED.items() if state & bit)
