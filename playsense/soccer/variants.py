"""Scenes that an expert might have been in, made from those that it was in.

An expert always faces the way that it is going, so its student learns to run on when it is running
and to stand when it is standing, and never how to mend a mistake. Here the player is turned aside,
and its speed is changed, and the command is the one that has the same effect as the expert's had.
Bojarski and others (2016) taught a car to steer so. Only the body's mechanics come into it.
"""

from dataclasses import replace
from random import Random

from robocup_bridge.decisions import Decision
from robocup_bridge.game.vectors import clip, polar, wrap
from robocup_bridge.memory.belief import INERTIA
from robocup_bridge.memory.recollection import mirrored
from robocup_bridge.protocol.commands import Command, Dash, Kick, Turn, TurnNeck
from robocup_bridge.repertoire import BODY_SLOT, parameters_of
from robocup_bridge.simulator.rules import MAXMOMENT

_SIDED = ("direction", "moment", "y")  # The parameters that a mirror negates.
_AT_FOOT = 1.1  # Metres. With the ball so close, another heading calls for another plan.
_TOP_SPEED = 0.45  # As it is felt, after a cycle's decay.
_SHARE_ASIDE = 0.4
_LEAST_ASIDE = 15.0  # Degrees.
_KICKER_ASIDE = 40.0  # Degrees, as a standard deviation.


def in_a_mirror(decision: Decision) -> Decision:
    assert decision.recollection is not None
    commands = {slot: _other_way(command) for slot, command in decision.commands.items()}
    return decision._replace(commands=commands, recollection=mirrored(decision.recollection))


def in_another_pose(decision: Decision, random: Random) -> Decision:
    assert decision.recollection is not None
    recollection, commands = decision.recollection.copy(), dict(decision.commands)
    mind, command, aside = recollection[0], decision.command, 0.0
    is_free = abs(mind["belief"]["ball"]) > _AT_FOOT

    if isinstance(command, Kick):
        aside = random.gauss(0.0, _KICKER_ASIDE)
        mind["velocity"] *= polar(1.0, -aside)
        commands[BODY_SLOT] = Kick(command.power, wrap(command.direction - aside))
        if isinstance(neck := commands.get(TurnNeck.head), TurnNeck):
            commands[TurnNeck.head] = TurnNeck(neck.moment - aside)
    elif isinstance(command, Dash) or (isinstance(command, Turn) and is_free):
        moment = clip(command.moment, -MAXMOMENT, MAXMOMENT) if isinstance(command, Turn) else 0.0
        turned = moment / (1.0 + INERTIA * float(abs(mind["velocity"])))
        mind["velocity"] = speed = max(0.0, random.uniform(-0.5, 1.0) * _TOP_SPEED)
        if is_free and random.random() < _SHARE_ASIDE:
            aside = random.choice((-1, 1)) * random.triangular(_LEAST_ASIDE, 180.0, _LEAST_ASIDE)
        if aside or isinstance(command, Turn):
            moment = wrap(turned - aside) * (1.0 + INERTIA * speed)
            commands[BODY_SLOT] = Turn(clip(moment, -MAXMOMENT, MAXMOMENT))
    mind["belief"]["facing"] += aside
    return decision._replace(commands=commands, recollection=recollection)


def _other_way(command: Command) -> Command:
    sided = {name: -value for name, value in parameters_of(command).items() if name in _SIDED}
    return replace(command, **sided)
