"""The course of a running match: observe, decide, advance, and mind deaths and new maps."""

import contextlib
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import vizdoom
from numpy.typing import NDArray

from hearing_plugin.engine.process import Watchdog
from hearing_plugin.live.agents import Buttons, Person
from hearing_plugin.live.launch import ENGINE_ERRORS
from hearing_plugin.live.observer import Observer
from hearing_plugin.live.pacing import Pacer
from hearing_plugin.live.score import Result, Scorer, server_state
from hearing_plugin.live.settings import Match
from hearing_plugin.wrapper import Observation


class Step(NamedTuple):
    """What `on_step` is told."""

    observation: Observation
    buttons: list[Buttons]  # What was pressed in each tic, until the next observation.
    is_first: bool  # Of a life, an episode or a map.
    tic: int  # Of the observation, counted over the whole match.


class Tic(NamedTuple):
    """What `on_tic` is told."""

    number: int  # Counted over the whole match. It jumps if a real-time game ran ahead.
    state: vizdoom.GameState
    audio: NDArray[np.int16] | None  # What the agent has heard since the last call: often nothing.
    frags: int
    deaths: int


class MatchInterrupted(KeyboardInterrupt):
    """Ctrl-C during a match. `result` says how it stood."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result


class Loop:
    """Plays a running game, once, until the match ends."""

    def __init__(
        self,
        game: vizdoom.DoomGame,
        pacer: Pacer,
        observer: Observer,
        match: Match,
        on_step: Callable[[Step], None] | None,
        on_tic: Callable[[Tic], None] | None,
    ) -> None:
        self._game, self._observer, self._match = game, observer, match
        self._on_step, self._on_tic = on_step, on_tic
        self._pacer, self._frame_skip = pacer, pacer.agent.setup.frame_skip
        self._is_person = isinstance(pacer.agent, Person)
        self._lag = 0 if pacer.is_real_time else match.lag
        self._score = Scorer(game)
        self._watchdog = Watchdog(game)
        # Engines that play together drift apart unless each is advanced one tic at a time.
        self._has_company = server_state(game).player_count > 1
        self._by_tic = pacer.is_real_time or self._has_company or self._is_person
        self._step: Step | None = None
        self._is_dead = False
        self._due = 0  # The tic of the next decision.
        self._begin_life()

    def run(self) -> Result:
        """Play, and return the result."""
        guard = self._watchdog.on_duty() if self._has_company else contextlib.nullcontext()
        try:
            with guard:
                ending = self._play()
            self._end_step()
        except KeyboardInterrupt:
            self._end_step()
            raise MatchInterrupted(self._result("interrupted")) from None
        return self._result(ending)

    def _play(self) -> str:
        try:
            while (ending := self._ending()) is None:
                if self._game.is_episode_finished():
                    with self._watchdog:
                        self._game.new_episode()
                    if self._host_has_left():
                        return "host left"
                    self._begin_episode()
                else:
                    self._attend()
                    self._advance()
        except ENGINE_ERRORS:
            return "connection lost" if self._watchdog.has_bitten else "engine closed"
        return ending

    def _ending(self) -> str | None:
        match, score = self._match, self._score
        if score.tics >= match.tic_limit:
            return "time limit"
        if match.frag_limit and max(score.frags.values(), default=0) >= match.frag_limit:
            return "frag limit"
        if match.episodes and score.episodes + self._game.is_episode_finished() > match.episodes:
            return "episode limit"
        return "host left" if self._host_has_left() else None

    def _host_has_left(self) -> bool:
        return self._has_company and not server_state(self._game).players_in_game[0]

    def _attend(self) -> None:
        """Sense the tic that has just ended, and decide if it is time to."""
        since, tic = time.perf_counter(), self._score.tics
        if tic < self._due:
            self._report()
            return
        state = self._game.get_state()
        assert state is not None, "the episode goes on"
        audio = self._observer.ears.listen(state) if self._observer.ears else None
        missed, self._due = (tic - self._due) // self._frame_skip, tic + self._frame_skip
        if self._is_dead:
            self._game.send_game_command("+use")  # `respawn_player` would block meanwhile.
        else:
            self._pacer.miss(missed)
            self._decide(state, since)
        self._tell(state, audio)

    def _report(self) -> None:
        """Tell of a tic between two decisions, in a way that changes nothing for the agent."""
        if self._on_tic is not None:
            state, ears = self._game.get_state(), self._observer.ears
            assert state is not None, "the episode goes on"
            self._tell(state, ears.listen_between(state) if ears else None)

    def _tell(self, state: vizdoom.GameState, audio: NDArray[np.int16] | None) -> None:
        if self._on_tic is not None:
            score = self._score
            self._on_tic(Tic(score.tics, state, audio, score.own_frags, score.deaths))

    def _decide(self, state: vizdoom.GameState, since: float) -> None:
        self._held, self._held_until = self._pacer.buttons, self._score.tics + self._lag
        last_action = self._step.buttons[-1] if self._step else self._held
        observation = self._observer.observe(state, last_action)
        self._pacer.ask(observation, since)
        is_first = self._step is None
        self._end_step()
        self._step = Step(observation, [], is_first, self._score.tics)

    def _advance(self) -> None:
        game, score = self._game, self._score
        is_lagging = score.tics < self._held_until
        stop = min(self._held_until if is_lagging else self._due, self._due, self._match.tic_limit)
        tics = 1 if self._by_tic else int(stop - score.tics)
        if not self._is_person:
            game.set_action(self._held if is_lagging else self._pacer.press())
        began, deaths = score.tics, score.deaths
        is_new_map = self._pass(tics)
        if self._step is not None:  # In real time, more tics may have passed than were asked for.
            self._step.buttons.extend([game.get_last_action()] * max(tics, score.tics - began))
        if is_new_map:
            self._begin_episode()
        elif score.deaths > deaths or game.is_player_dead() != self._is_dead:
            self._begin_life()

    def _pass(self, tics: int) -> bool:
        """Let tics pass, singly if they are watched. Return whether another map has begun."""
        strides = [1] * tics if self._on_tic else [tics]
        for number, stride in enumerate(strides):
            if number:
                if self._game.is_episode_finished():
                    break
                self._report()
            with self._watchdog:
                self._game.advance_action(stride)
            if self._score.map_has_changed:
                return True
            self._score.update()
        return False

    def _begin_episode(self) -> None:
        self._score.begin_episode()
        if self._observer.ears:
            self._observer.ears.restart()
        self._begin_life()

    def _begin_life(self) -> None:
        """Begin a life, or the wait for one."""
        if self._is_dead:
            self._game.send_game_command("-use")
        self._end_step()
        self._observer.forget()
        self._pacer.rest()
        self._is_dead = self._game.is_player_dead()
        self._due = self._held_until = self._score.tics

    def _end_step(self) -> None:
        step, self._step = self._step, None
        if step is not None and step.buttons and self._on_step is not None:
            self._on_step(step)

    def _result(self, ending: str) -> Result:
        ears = self._observer.ears
        return self._score.result(self._pacer, ears.source if ears else None, ending)
