"""Playing a scenario, and keeping what its player hears as a WAV file or a film."""

import contextlib
import wave
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import vizdoom
from numpy.typing import NDArray

from hearing_plugin.errors import HearingError
from hearing_plugin.hearing import Hearing
from hearing_plugin.live.agents import Agent, Person, PolicyAgent, RandomAgent
from hearing_plugin.live.files import choose_files
from hearing_plugin.live.game_setup import GameSetup
from hearing_plugin.live.loop import MatchInterrupted, Step, Tic
from hearing_plugin.live.match import play
from hearing_plugin.live.screen import to_rgb
from hearing_plugin.live.settings import Match
from hearing_plugin.sources.emitter import Emitter
from onnx_policy import Policy
from onnx_policy.files import replacing
from playsense.doom.panel import Panel
from playsense.doom.record import PERSON
from playsense.video import VideoWriter

WANDERER = GameSetup(
    buttons=["MOVE_FORWARD", "TURN_LEFT", "TURN_RIGHT", "ATTACK", "USE"],
    frame_skip=10,
    resolution="RES_320X240",
    render=["weapon"],
)

Keep = Callable[[Tic, NDArray[np.int16]], None]


class Kept(NamedTuple):
    """What is in the file. Ctrl-C ends it early, but whole."""

    seconds: float
    was_interrupted: bool


def parse_emitter(text: str) -> Emitter:
    """Return the emitter for SOUND@X,Y or SOUND@ACTOR, with :TRIGGER if it is not a loop.

    >>> parse_emitter("my@home.wav@-5,7").at, parse_emitter("noise@Rocket:on_vanish").trigger
    ((-5.0, 7.0), 'on_vanish')
    """
    sound, _, where = text.rpartition("@")
    actor, _, trigger = where.partition(":")
    if sound and actor.isidentifier():
        return Emitter(sound, actor=actor, trigger=trigger or "loop")
    with contextlib.suppress(ValueError):
        if sound:
            return Emitter(sound, at=tuple(map(float, where.split(","))))
    raise HearingError(
        f"Give an emitter as beacon@512,64 or footsteps@DoomImp:while_moving, not {text!r}."
    )


def choose_agent(policy: Path | None, person: bool, seed: int | None) -> Agent:
    """Return a policy, the person at the window, or else an agent that presses at random."""
    if policy is not None:
        return PolicyAgent(Policy(policy, seed=seed))
    if person:
        return Person(replace(PERSON, resolution="RES_640X480", hearing=None))
    return RandomAgent(WANDERER, seed)


def listen(
    agent: Agent,
    match: Match,
    emitters: list[Emitter],
    game_sounds: bool,
    out: Path,
    on_step: Callable[[Step], None],
) -> Kept:
    """Play the match. An agent that was trained on our hearing is given what is kept."""
    game = vizdoom.DoomGame()
    # The game's files come first, since the emitters may name their sounds.
    choose_files(game, match)
    match = replace(match, config=None, wad=None, map=None, game_args="")
    game.set_audio_buffer_enabled(False)

    trained_on = agent.setup.hearing
    if is_shared := trained_on is not None and trained_on.source != "engine":
        options = {**trained_on.options, "game_sounds": game_sounds}
        hearing = replace(trained_on, options=options).make(game, "ours")
    else:
        hearing = Hearing(game, game_sounds=game_sounds)

    samples, was_interrupted = 0, False

    def on_tic(tic: Tic) -> None:
        nonlocal samples
        audio = tic.audio if is_shared and tic.audio is not None else hearing.listen(tic.state)
        keep(tic, audio)
        samples += len(audio)

    with contextlib.closing(hearing):
        hearing.emitters = *hearing.emitters, *emitters
        if not (game_sounds or hearing.emitters):
            raise HearingError("There would be nothing to hear. Add --emitters beacon@0,0.")
        is_film = out.suffix.lower() == ".mp4"
        with _film(out, hearing, agent.setup) if is_film else _wav(out, hearing) as keep:
            try:
                shared = hearing if is_shared else None
                play(agent, game, hearing=shared, on_step=on_step, on_tic=on_tic, **asdict(match))
            except MatchInterrupted:
                was_interrupted = True
    return Kept(samples / hearing.sample_rate, was_interrupted)


@contextlib.contextmanager
def _wav(path: Path, hearing: Hearing) -> Iterator[Keep]:
    # libsndfile would report a full disk as a failed assertion.
    with replacing(path) as draft, wave.open(str(draft), "wb") as file:
        file.setparams((2, 2, hearing.sample_rate, 0, "NONE", ""))
        yield lambda tic, audio: file.writeframesraw(audio.tobytes())


@contextlib.contextmanager
def _film(path: Path, hearing: Hearing, setup: GameSetup) -> Iterator[Keep]:
    def keep(tic: Tic, audio: NDArray[np.int16]) -> None:
        if len(audio):
            screen = to_rgb(tic.state.screen_buffer, setup.screen_format)
            frame = panel.draw(screen, audio, f"{tic.number / vizdoom.DEFAULT_TICRATE:.1f} s")
            for sound in audio.reshape(-1, hearing.samples_per_tic, 2):
                video.write(frame, sound)

    panel = Panel(hearing)
    with VideoWriter(path, vizdoom.DEFAULT_TICRATE, hearing.sample_rate) as video:
        yield keep
