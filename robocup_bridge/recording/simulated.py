"""Recording a simulated match as the datagrams that a server and its players would have sent."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping

from robocup_bridge.actions import as_commands
from robocup_bridge.habits import CYCLE_MS, Habits
from robocup_bridge.percept import MAX_PLAYERS, SIDES
from robocup_bridge.protocol import encode
from robocup_bridge.protocol.replies import Joined
from robocup_bridge.recording.datagrams import Datagram, writing_recording
from robocup_bridge.server.reports import report_cycle
from robocup_bridge.simulator import Simulator
from robocup_bridge.traffic import shirt_name

_WHO = [shirt_name(side, seat + 1) for side in SIDES for seat in range(MAX_PLAYERS)]
_COMMAND_MS = 90  # Into the cycle, after its last view.


@contextlib.contextmanager
def recording(
    path: str | os.PathLike[str], sides: Mapping[int, Habits]
) -> Iterator[Callable[[Simulator], None]]:
    """Yield an `on_step` for `play_matches` that records the first match's players on `sides`."""
    with writing_recording(path) as write:

        def on_step(simulator: Simulator) -> None:
            cycle = int(simulator.matches["cycle"][0])
            start_ms = cycle * CYCLE_MS
            if cycle == 1:
                for datagram in _introductions(simulator, sides):
                    write(datagram)
            for ms, index, data in report_cycle(simulator):
                if index // MAX_PLAYERS in sides:
                    write(Datagram(start_ms + ms, _WHO[index], "recv", data))
            for side in sides:
                for seat, action in enumerate(simulator.actions[side, 0]):
                    for command in as_commands(action):
                        who = _WHO[side * MAX_PLAYERS + seat]
                        write(Datagram(start_ms + _COMMAND_MS, who, "send", encode(command)))

        yield on_step


def _introductions(simulator: Simulator, sides: Mapping[int, Habits]) -> Iterator[Datagram]:
    for side, habits in sides.items():
        for seat, team in enumerate(simulator.senses["team"][side, 0]):
            who = _WHO[side * MAX_PLAYERS + seat]
            yield Datagram(0, who, "send", encode(habits.greeting(team.decode())))
            yield Datagram(0, who, "recv", encode(Joined(SIDES[side], seat + 1, "before_kick_off")))
            for request in habits.requests():
                yield Datagram(0, who, "send", encode(request))
