"""The scripted teacher of the duel agent. It reads true positions, which its student never gets."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import vizdoom
from numpy.typing import NDArray

from hearing_plugin.live.agents import Buttons
from hearing_plugin.live.game_setup import GameSetup
from hearing_plugin.live.hearing_setup import HearingSetup
from hearing_plugin.wrapper import Observation
from playsense.doom import tactics
from playsense.doom.surroundings import Surroundings, Thing, bearing
from playsense.doom.tactics import ENEMY, Move, Plight

OWN_HEARING = HearingSetup(
    emitters=[
        {"sound": "footsteps", "actor": ENEMY, "trigger": "while_moving", "own": False},
        {"sound": "weapons/rocklf", "actor": "Rocket", "trigger": "on_spawn", "gain": 0.25},
    ],
    options={"static_geometry": True},
)
"""Other players' footsteps, and rockets as they are fired. It needs no OpenAL."""

DUEL = GameSetup(
    buttons=[
        *("ATTACK", "SPEED", "MOVE_FORWARD", "MOVE_BACKWARD", "MOVE_RIGHT", "MOVE_LEFT"),
        "TURN_LEFT_RIGHT_DELTA",
    ],
    render=[],
    game_variables=["SELECTED_WEAPON", "SELECTED_WEAPON_AMMO"],
    hearing=replace(OWN_HEARING, source="both"),
)
"""How the duel agent meets the game."""

_OWN_SOUND_WITHIN = 100
_ENGINE_EARSHOT = 800


class Advice(NamedTuple):
    """What the teacher would do, and why."""

    buttons: Buttons
    plight: Plight


class Teacher:
    """An agent for `play`, on a game that has not started.

    Args:
        setup: `DUEL`, or that with no hearing.
        source: Whose audio the student gets. The teacher heeds only the sounds that are in it.

    Attributes:
        hearing: To be given to `play`.
    """

    def __init__(self, game: vizdoom.DoomGame, setup: GameSetup, source: str = "ours") -> None:
        self.setup, self._game = setup, game
        self.hearing = setup.hearing.make(game, source) if setup.hearing else None
        game.set_depth_buffer_enabled(True)
        game.set_labels_buffer_enabled(True)
        game.set_objects_info_enabled(self.hearing is not None)

    def reset(self) -> None:
        """It has no memory but the last action, which the observation holds."""

    def decide(self, observation: Observation) -> Buttons:
        return self.advise(observation).buttons

    def advise(self, observation: Observation) -> Advice:
        """Return the right buttons for the game's present state, whoever brought it about."""
        state = self._game.get_state()
        assert state is not None, "there is an observation"
        around = Surroundings(self._game, state)
        weapon, ammunition = observation["gamevariables"].tolist()
        last = self._as_move(observation["last_action"])
        plight = Plight(around, self._heard(around, state), last, weapon, ammunition)
        return Advice(self._as_buttons(tactics.choose(plight)), plight)

    def _heard(self, around: Surroundings, state: vizdoom.GameState) -> float | None:
        """Return the bearing of the loudest sign of an enemy."""
        if self.hearing is None:
            return None
        if self.hearing.settings.engine_audio:  # It has no footsteps, but rockets roar.
            rockets = (around.thing(each) for each in state.objects if each.name == "Rocket")
            places = [rocket.place for rocket in rockets if _is_anothers(rocket)]
            return bearing(min(places, key=abs)) if places else None
        sources = [each for each in self.hearing.sources() if each.path_length > _OWN_SOUND_WITHIN]
        loudest = max(sources, key=lambda source: source.gain, default=None)
        return -loudest.bearing if loudest else None

    def _as_move(self, buttons: NDArray[Any]) -> Move:
        attack, _, forward, backward, right, left, turn = buttons.tolist()
        return Move(turn * self.setup.frame_skip, forward - backward, right - left, attack)

    def _as_buttons(self, move: Move) -> Buttons:
        turn = np.clip(move.turn, -tactics.MAX_TURN, tactics.MAX_TURN) / self.setup.frame_skip
        steps = move.forward > 0, move.forward < 0, move.right > 0, move.right < 0
        return [float(value) for value in (move.attack, True, *steps, turn)]


def _is_anothers(rocket: Thing) -> bool:
    """The player's own fly straight away from it."""
    is_leaving = (
        rocket.velocity == 0 or abs(bearing(rocket.velocity * rocket.place.conjugate())) < 45
    )
    return not is_leaving and abs(rocket.place) < _ENGINE_EARSHOT
