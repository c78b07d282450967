"""What the players in a recording or a log decided, each time beside what they then knew."""

import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robocup_bridge.actions import ACTION, as_action
from robocup_bridge.client.listener import Listener, Scoreboard
from robocup_bridge.game.vectors import bearing, length, polar
from robocup_bridge.habits import Habits
from robocup_bridge.memory.recollection import RECOLLECTION, Recollections, recollect
from robocup_bridge.observation import BODY, POISE, Observation, feel, is_recollected
from robocup_bridge.percept import SENSES
from robocup_bridge.pictures.views import VIEW_NAMES, Image, render_views
from robocup_bridge.protocol import Message
from robocup_bridge.protocol.body import SenseBody
from robocup_bridge.protocol.commands import ChangeView, Command, Dash, DashLegs, Move, SynchSee
from robocup_bridge.protocol.replies import Joined
from robocup_bridge.protocol.see import See
from robocup_bridge.repertoire import BODY_SLOT, NONE, SLOTS, Commands, forbidden
from robocup_bridge.sketches import SKETCH_NAMES, describe_poise, sketch
from robocup_bridge.sources import read_events
from robocup_bridge.traffic import EVERYBODY, Cast, Player

_ONLY_ROW = np.zeros(1, np.int64)


class Decision(NamedTuple):
    player: Player
    see: See  # The latest.
    commands: Commands
    habits: Habits  # But for the rate of decisions and the goalie, which no single one shows.
    ms_since_previous: float | None
    body: NDArray[np.float32] | None  # As in `observation.BODY_FEATURES`, if it was asked for.
    recollection: Recollections | None  # One row, if it was asked for.

    @property
    def command(self) -> Command | None:
        """The body command, if it gave one."""
        return self.commands.get(BODY_SLOT)

    @property
    def name(self) -> str:
        return self.command.head if self.command else NONE

    def forbidden(self) -> list[str]:
        mind = None if self.recollection is None else self.recollection[0]
        return forbidden(self.player.goalie, mind)

    def views(self) -> dict[str, Image]:
        drawn = render_views(self.see, self.player.side, self.player.team)
        return dict(zip(VIEW_NAMES, drawn, strict=True))

    def images(self) -> dict[str, Image]:
        """The sketches of its recollection if it has one, and otherwise the views."""
        if self.recollection is None:
            return self.views()
        return dict(zip(SKETCH_NAMES, sketch(self.recollection)[:, 0], strict=True))

    def numbers(self) -> dict[str, NDArray[np.float32]]:
        numbers = {} if self.body is None else {BODY: self.body}
        if self.recollection is not None:
            numbers[POISE] = describe_poise(self.recollection)[0]
        return numbers

    def observation(self) -> Observation:
        """A policy's inputs, as a batch of one."""
        return {name: array[None] for name, array in (self.images() | self.numbers()).items()}


def read_decisions(
    path: str | os.PathLike[str], inputs: Collection[str] = VIEW_NAMES, cast: Cast = EVERYBODY
) -> Iterator[Decision]:
    """The decisions of `cast`, with what is needed for a policy that has these `inputs`.

    For one that recollects, each cycle is a decision, if only to do nothing. For any other, each
    body command is, but for `move`: such a player cannot learn its place, and is given one.
    """
    followers: dict[str, _Follower] = {}
    needs_body = BODY in inputs or is_recollected(inputs)
    for ms, player, message in read_events(path, cast, needs_body):
        if (follower := followers.get(player.who)) and (decision := follower.follow(message, ms)):
            yield decision
        if type(message) is Joined:
            followers[player.who] = _Follower(player, message.play_mode, inputs)
    yield from filter(None, (follower.follow(None, 0.0) for follower in followers.values()))


class _Follower:
    """What one player knows so far, and what it has sent since it last heard anything."""

    def __init__(self, player: Player, play_mode: str, inputs: Collection[str]) -> None:
        self._player, self._habits = player, Habits(player.protocol)
        self._feels, self._recollects = BODY in inputs, is_recollected(inputs)
        self._senses, self._previous = np.zeros(1, SENSES), np.zeros(1, ACTION)
        self._recollection = np.zeros(1, RECOLLECTION)
        self._listener = None
        if self._feels or self._recollects:
            seat = player.side, player.team, player.number, player.goalie
            self._listener = Listener(self._senses, Scoreboard(play_mode), *seat)
        self._see: See | None = None
        self._sent: dict[str, Command] = {}
        self._sent_ms = 0.0
        self._decided_ms: float | None = None
        self._has_decided = False  # In this cycle.

    def follow(self, message: Message | None, ms: float) -> Decision | None:
        """A decision is complete, and is returned, once anything but its commands comes."""
        if isinstance(message, Command):
            return self._note_command(message, ms)
        is_new_cycle = type(message) is SenseBody
        if is_idle := is_new_cycle and self._recollects and BODY_SLOT not in self._sent:
            self._sent_ms = ms
        decision = self._conclude() if is_idle or BODY_SLOT in self._sent else None
        self._has_decided &= not is_new_cycle
        if message is None or type(message) is See:
            self._see = message
        if message and self._listener:
            self._listener.perceive(message)
        return decision

    def _note_command(self, command: Command, ms: float) -> Decision | None:
        if type(command) is ChangeView or type(command) is SynchSee:
            self._habits = _after(command, self._habits)
        elif type(command) is DashLegs:
            command = _as_one(command)
        slot, decision = SLOTS.get(type(command)), None
        if slot is None or (type(command) is Move and not self._recollects):
            return None
        if slot == BODY_SLOT:
            if slot in self._sent and not self._recollects:
                decision = self._conclude()
            self._sent_ms = ms
        self._sent.setdefault(slot, command)  # The server obeys the first in a cycle.
        return decision

    def _conclude(self) -> Decision | None:
        commands, self._sent = self._sent, {}
        if self._has_decided or not self._see or (self._listener and not self._listener.body):
            return None
        pause = None if self._decided_ms is None else self._sent_ms - self._decided_ms
        self._decided_ms, recollection = self._sent_ms, None
        if self._recollects:
            recollect(self._recollection, self._senses, self._previous, _ONLY_ROW)
            self._previous[0], self._has_decided = as_action(*commands.values()), True
            recollection = np.frombuffer(bytearray(self._recollection.tobytes()), RECOLLECTION)
        body = feel(self._senses, [0])[0] if self._feels else None
        return Decision(self._player, self._see, commands, self._habits, pause, body, recollection)


@lru_cache
def _after(request: ChangeView | SynchSee, habits: Habits) -> Habits:
    if isinstance(request, SynchSee):
        return replace(habits, synch_see=True)
    return replace(habits, view_width=request.width, view_quality=request.quality or "high")


def _as_one(dash: DashLegs) -> Dash:
    """The plain dash that pushes as two legs do together. How they turn the player is lost."""
    push = sum(polar(*(*leg, 0.0)[:2]) for leg in (dash.left, dash.right) if leg) / 2
    return Dash(length(push), bearing(push))
