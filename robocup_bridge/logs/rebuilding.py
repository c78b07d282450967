"""From a pair of logs to the events that a recording of the match would hold."""

import logging
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from robocup_bridge.errors import ProtocolError, RecordingError, shown
from robocup_bridge.game.play_modes import read_call
from robocup_bridge.habits import CYCLE_MS
from robocup_bridge.logs.cycles import Cycle, align
from robocup_bridge.logs.pairs import log_pair
from robocup_bridge.logs.rcg import read_shows
from robocup_bridge.logs.rcl import read_pages
from robocup_bridge.logs.stage import Stage
from robocup_bridge.percept import MAX_PLAYERS, SIDES
from robocup_bridge.protocol.commands import ChangeView, Command, Init, Reconnect, SynchSee
from robocup_bridge.protocol.replies import Hear, Joined
from robocup_bridge.traffic import (
    Cast,
    Event,
    Player,
    begins_a_shoot_out,
    commands_in,
    seated,
    shirt_name,
)

_COMMAND_MS, _LAST_MS = 50.0, 99.0  # Into the cycle. The logs do not tell.
_SLACK_CYCLES = 5  # By which the ends of two whole logs may differ.
_event = partial(tuple.__new__, Event)  # Twice as quick as `Event`, of which a match has 500,000.
_logger = logging.getLogger(__name__)


def read_logs(path: Path, cast: Cast, body: bool) -> Iterator[Event]:
    """As `sources.read_events`, given either log."""
    game_log, text_log = log_pair(path)
    match = _Match(cast, body)
    shows, pages, time = read_shows(game_log), read_pages(text_log), 0
    for cycle in align(shows, pages):
        time = cycle.page.time
        if any(map(begins_a_shoot_out, cycle.page.early_calls)):
            break
        yield from match.play(cycle)
    else:
        for short, rest_of_other in (game_log, pages), (text_log, shows):
            if any(later.time > time + _SLACK_CYCLES for later in rest_of_other):
                _logger.warning(
                    "%s was cut short at cycle %d. Using what came before.", shown(short), time
                )
    if not match.indices:
        raise RecordingError(
            f"No player of the teams in {shown(game_log)} joins in {shown(text_log)}.\n"
            "Give the two whole logs of one match."
        )
    if match.malformed:
        _logger.warning("%s: left out %d malformed lines.", shown(game_log), match.malformed)


class _Match:
    def __init__(self, cast: Cast, body: bool) -> None:
        self.indices: dict[bytes, int] = {}  # Of all who have joined, by their names in the log.
        self.malformed = 0
        self._cast, self._feels_body = cast, body
        self._stage = Stage()
        self._players: dict[int, Player] = {}  # Those of the cast, by their indices.
        self._ms, self._mode = 0.0, "before_kick_off"

    def play(self, cycle: Cycle) -> list[Event]:
        self._ms += cycle.steps * CYCLE_MS
        page, players, ms = cycle.page, self._players, self._ms
        if not cycle.steps:
            return self._calls(page.time, page.early_calls, ms + CYCLE_MS)
        events = self._calls(page.time, page.early_calls, ms)
        late_views = []
        if self._stage_cycle(cycle):
            if self._feels_body:
                bodies = self._stage.bodies.feel(page.time, players)
                events += [_event((ms, players[index], body)) for index, body in bodies]
            for index, see, is_early in self._stage.views(page.time, players):
                if is_early:
                    events.append(_event((ms, players[index], see)))
                else:
                    late_views.append(Event(ms + _LAST_MS, players[index], see))
        else:
            events += [Event(ms, player, None) for player in players.values()]
        events += self._commands(cycle)
        return events + self._calls(page.time, page.late_calls, ms + _LAST_MS) + late_views

    def _stage_cycle(self, cycle: Cycle) -> bool:
        self._stage.pass_unseen(cycle.steps - bool(cycle.show))
        is_set = bool(cycle.show and self._stage.set(cycle.show))
        self.malformed += bool(cycle.show) and not is_set
        return is_set

    def _calls(self, time: int, calls: list[str], ms: float) -> list[Event]:
        for call in calls:
            if read_call(call)[0] is not None:
                self._mode = call
        heard = [Hear(time, "referee", call) for call in calls]
        return [Event(ms, player, call) for call in heard for player in self._players.values()]

    def _commands(self, cycle: Cycle) -> list[Event]:
        events, ms = [], self._ms + _COMMAND_MS
        for name, text in cycle.page.sent:
            index = self.indices.get(name)
            try:
                if index is None:
                    events += self._seat(name, commands_in(text), cycle.teams)
                elif player := self._players.get(index):
                    for command in commands_in(text):
                        if type(command) is ChangeView or type(command) is SynchSee:
                            self._stage.set_view(index, command)
                        elif type(command) is Reconnect:
                            events.append(self._joined(player))
                            break
                        events.append(_event((ms, player, command)))
            except ProtocolError:
                self.malformed += 1
        return events

    def _seat(self, name: bytes, sent: list[Command], teams: tuple[bytes, ...]) -> list[Event]:
        team, _, shirt = name.rpartition(b"_")
        number = int(shirt) if shirt.isdigit() else 0
        match sent:
            case [Init() as request] if team in teams and 1 <= number <= MAX_PLAYERS:
                side = SIDES[teams.index(team)]
                player = seated(shirt_name(side, number), side, number, request)
                index = self.indices[name] = self._stage.join(player)
                if player in self._cast:
                    self._players[index] = player
                    return [self._joined(player)]
        return []

    def _joined(self, player: Player) -> Event:
        return Event(self._ms + _COMMAND_MS, player, Joined(player.side, player.number, self._mode))
