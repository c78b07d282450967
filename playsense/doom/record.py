"""Recording a match that a person or the teacher plays."""

from collections.abc import Callable
from dataclasses import asdict, replace

from hearing_plugin import openal
from hearing_plugin.errors import HiddenPositionsError
from hearing_plugin.live.agents import Agent, Person
from hearing_plugin.live.files import choose_files
from hearing_plugin.live.loop import Step
from hearing_plugin.live.match import play
from hearing_plugin.live.rules import new_game
from hearing_plugin.live.scenario import Scenario
from hearing_plugin.live.score import Result
from hearing_plugin.live.settings import Match
from playsense.doom.recording import Recorder
from playsense.doom.teacher import DUEL, OWN_HEARING, Teacher
from playsense.errors import UsageError

BOTS = 7
TEACHER = replace(DUEL, hearing=OWN_HEARING)
PERSON = replace(
    TEACHER,
    buttons=[*DUEL.buttons, "TURN_LEFT", "TURN_RIGHT", "USE"],
    render=["weapon", "crosshair", "hud", "minimal_hud", "effects_sprites", "screen_flashes"],
)


def record(
    recorder: Recorder, match: Match, resolution: str, on_step: Callable[[Step], None]
) -> Result:
    """Let the recorder's player play. Unless the match names a scenario, it is in the arena."""
    has_guests = bool(match.host or match.join)
    if not (has_guests or match.config or match.wad):
        match = replace(match, bots=match.bots or BOTS)
    game = new_game(match, None)
    choose_files(game, match)  # Now, so that a config cannot undo what the teacher switches on.
    match = replace(match, config=None, wad=None, map=None, game_args="")
    agent: Agent
    if recorder.player == "teacher":
        agent = teacher = Teacher(game, TEACHER)
        hearing = teacher.hearing
        match = replace(match, lockstep=match.lockstep or not (has_guests or match.window))
    else:
        agent, hearing = Person(replace(PERSON, resolution=f"RES_{resolution.upper()}")), None
        game.set_sound_enabled(True)
        openal.switch_effects_off(game)

    def keep(step: Step) -> None:
        if recorder.setup is None:  # Only a running game knows its scenario.
            recorder.setup = replace(agent.setup, scenario=Scenario.of(game))
        recorder.add(step)
        on_step(step)

    try:
        return play(agent, game, hearing=hearing, on_step=keep, **asdict(match))
    except HiddenPositionsError as error:
        raise UsageError(
            "This game has +viz_nocheat, which hides the positions that a recording needs.\n"
            "Remove +viz_nocheat from the host, or from --game-args."
        ) from error
