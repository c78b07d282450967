"""A video of a live match: what the agent sees and hears, and its score."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import vizdoom
from PIL import Image, ImageDraw, ImageFont

from hearing_plugin import openal
from hearing_plugin.live.agents import PolicyAgent
from hearing_plugin.live.hearing_setup import HearingSetup
from hearing_plugin.live.loop import Tic
from hearing_plugin.live.screen import to_rgb
from playsense.doom.teacher import OWN_HEARING
from playsense.video import VideoWriter

HEIGHT = 480

_MAX_BACKLOG = 70  # Tics. Beyond that the game's thread waits, which keeps memory flat.


@contextlib.contextmanager
def filming_match(path: Path, agent: PolicyAgent) -> Iterator[Callable[[Tic], None]]:
    """Yield an `on_tic` that films an agent. A deaf one is lent hearing, for the film alone."""
    lent = HearingSetup(source="engine") if openal.is_installed() else OWN_HEARING
    hearing = agent.setup.hearing or lent
    agent.setup = setup = replace(agent.setup, hearing=hearing)
    samples_per_tic = hearing.sample_rate // vizdoom.DEFAULT_TICRATE
    font = ImageFont.load_default(18)
    filmed = None

    def film(tic: Tic) -> None:
        nonlocal filmed
        view = Image.fromarray(to_rgb(tic.state.screen_buffer, setup.screen_format))
        width = round(view.width * HEIGHT / view.height / 2) * 2
        view = view.resize((width, HEIGHT), Image.Resampling.NEAREST)
        score = f"frags {tic.frags}   deaths {tic.deaths}"
        ImageDraw.Draw(view).text(
            (12, 8), score, "white", font, stroke_width=1, stroke_fill="black"
        )

        # A real-time game may have run ahead. Its picture stands still for those tics.
        tics, filmed = 1 if filmed is None else tic.number - filmed, tic.number
        assert tic.audio is not None
        samples = tics * samples_per_tic
        audio = np.pad(tic.audio, ((samples, 0), (0, 0)))[len(tic.audio) :]
        for sound in audio.reshape(tics, samples_per_tic, 2):
            video.write(np.asarray(view), sound)

    def hand_over(tic: Tic) -> None:
        backlog.append(darkroom.submit(film, tic))
        while backlog and (backlog[0].done() or len(backlog) > _MAX_BACKLOG):
            backlog.popleft().result()

    # Encoding takes a good part of a tic, so in the game's thread it would make decisions late.
    backlog: deque[Future[None]] = deque()
    video = VideoWriter(path, vizdoom.DEFAULT_TICRATE, hearing.sample_rate, quick=True)
    with video, ThreadPoolExecutor(1) as darkroom:
        yield hand_over
        for frame in backlog:
            frame.result()
