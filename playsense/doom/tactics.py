"""How the scripted teacher fights. It heeds only what its student could see or hear.

Distances are in map units, and angles in degrees to the right.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from playsense.doom.surroundings import HEADINGS, Surroundings, Thing, bearing

ENEMY = "DoomPlayer"
SUPPLIES = (
    *("RocketAmmo", "RocketBox", "RocketLauncher", "Shotgun", "SuperShotgun", "ShellBox"),
    *("Chaingun", "PlasmaRifle"),
)
MAX_TURN = 60.0

_PISTOL, _ROCKET_LAUNCHER = 2, 5  # Their slots.
_LOW_AMMUNITION = 8
_BLAST, _RETREAT, _APPROACH, _RANGE = 180, 280, 500, 600
_LEAD_TICS_PER_UNIT = 0.02  # A rocket takes 0.05, but players seldom hold their course.
_AIM_TOLERANCE = 18
_SHUT, _OPEN = 130, 220  # It spins with less room than the one, until it finds the other.


class Move(NamedTuple):
    """One step's action. Its paces are -1, 0 or 1."""

    turn: float = 0
    forward: float = 0
    right: float = 0
    attack: bool = False


class Plight(NamedTuple):
    """All that the teacher goes by."""

    around: Surroundings
    heard: float | None  # The bearing of an enemy's sound.
    last: Move
    weapon: float
    ammunition: float

    def enemies(self) -> list[Thing]:
        """Return those in view that a level shot could hit."""
        return self._within([ENEMY], height=50, distance=1100)

    def supplies(self) -> list[Thing]:
        """Return the weapons and ammunition in view that could be walked to."""
        return self._within(SUPPLIES, height=30, distance=600)

    def still_to_turn(self, heading: float) -> float:
        """The last turn goes on for one more tic of four, which is real time's lag."""
        return heading - self.last.turn / 4

    def _within(self, names: Collection[str], height: float, distance: float) -> list[Thing]:
        named = (thing for thing in self.around.things if thing.name in names)
        return [t for t in named if abs(t.height) < height and 1 < abs(t.place) < distance]


def choose(plight: Plight) -> Move:
    """Return the first move that applies. With no ammunition it keeps out of fights."""
    if plight.ammunition <= 0:
        plight = plight._replace(heard=None)
    return _fight(plight) or _wheel(plight) or _get_free(plight) or _fetch(plight) or _roam(plight)


def _fight(plight: Plight) -> Move | None:
    """Aim a little ahead of the handiest enemy, and keep clear of the blast."""
    if plight.ammunition <= 0 or not (enemies := plight.enemies()):
        return None
    around, has_rockets = plight.around, plight.weapon == _ROCKET_LAUNCHER
    enemy = min(enemies, key=lambda each: abs(each.place) * (30 + abs(bearing(each.place))))
    distance = abs(enemy.place)
    lead_tics = 3 + has_rockets * _LEAD_TICS_PER_UNIT * distance
    aim = enemy.place + enemy.velocity * lead_tics - around.velocity * 5
    turn = 0.9 * plight.still_to_turn(bearing(aim))
    if has_rockets and distance > _BLAST > around.room_towards(0) + 20:  # A corner is in the way.
        return Move(turn, 1, np.sign(around.room_towards(20) - around.room_towards(-20)))
    attack = has_rockets * _BLAST < distance < _RANGE and abs(turn) < _AIM_TOLERANCE
    return Move(turn, (distance > _APPROACH) - (distance < _RETREAT), 0, attack)


def _wheel(plight: Plight) -> Move | None:
    """Turn to face a sound that comes from out of view."""
    if plight.heard is None or abs(plight.heard) < MAX_TURN:
        return None
    runs_on = abs(plight.heard) < 90 and plight.around.room_towards(0) > _OPEN
    return Move(0.6 * plight.heard, runs_on)


def _get_free(plight: Plight) -> Move | None:
    """Spin on the spot at a dead end, and keep to one direction."""
    around, last = plight.around, plight.last
    is_stuck = last.forward > 0 and abs(around.velocity) < 1
    is_spinning = last.forward == 0 and abs(last.turn) > 20 and plight.heard is None
    if not is_stuck and around.room.max() >= (_OPEN if is_spinning else _SHUT):
        return None
    side = last.turn if abs(last.turn) >= 10 else around.room[-1] - around.room[0]
    return Move(math.copysign(45, side))


def _fetch(plight: Plight) -> Move | None:
    """Run to the nearest supplies that nothing blocks, if they are needed."""
    if plight.ammunition < _LOW_AMMUNITION or plight.weapon <= _PISTOL:
        for place in sorted((supply.place for supply in plight.supplies()), key=abs):
            if plight.around.room_towards(bearing(place)) > abs(place) - 40:
                return Move(0.8 * plight.still_to_turn(bearing(place)), 1)
    return None


def _roam(plight: Plight) -> Move:
    """Run where there is room, leaning towards a sound, or else straight on."""
    goal, pull, enough_room = 0.0, 0.2, 500
    if plight.heard is not None:
        goal, pull, enough_room = plight.still_to_turn(plight.heard), 0.7, 250
    worth = np.minimum(plight.around.room / enough_room, 1) - pull * np.abs(HEADINGS - goal) / 45
    return Move(0.8 * HEADINGS[worth.argmax()], 1)
