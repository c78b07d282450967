"""A video of a live match: what the agent sees and hears, and its score."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import vizdoom
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from hearing_plugin import openal
from hearing_plugin.live.agents import PolicyAgent
from hearing_plugin.live.game_setup import MAX_FRAME_SKIP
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
    hearing = agent.setup.hearing or replace(lent, tics=agent.setup.frame_skip)
    agent.setup = setup = replace(agent.setup, hearing=hearing)

    def hand_over(tic: Tic) -> None:
        backlog.append(darkroom.submit(reel.add, tic))
        while backlog and (backlog[0].done() or len(backlog) > _MAX_BACKLOG):
            backlog.popleft().result()

    # Encoding takes a good part of a tic, so in the game's thread it would make decisions late.
    backlog: deque[Future[None]] = deque()
    video = VideoWriter(path, vizdoom.DEFAULT_TICRATE, hearing.sample_rate, quick=True)
    reel = _Reel(video, setup.screen_format, hearing.sample_rate // vizdoom.DEFAULT_TICRATE)
    with video, contextlib.closing(reel), ThreadPoolExecutor(1) as darkroom:
        yield hand_over
        for frame in backlog:
            frame.result()


class _Reel:
    """Holds each picture until its sound comes, which is at the agent's next decision."""

    def __init__(self, video: VideoWriter, screen_format: str, samples_per_tic: int) -> None:
        self._video, self._screen_format = video, screen_format
        self._silence = np.zeros((samples_per_tic, 2), np.int16)
        self._font = ImageFont.load_default(18)
        self._waiting: list[NDArray[np.uint8]] = []
        self._number: int | None = None

    def add(self, tic: Tic) -> None:
        # A real-time game may have run ahead. Its picture stands still for those tics.
        tics = 1 if self._number is None else tic.number - self._number
        self._number = tic.number
        self._waiting += [self._picture(tic)] * tics
        assert tic.audio is not None
        if len(tic.audio) or len(self._waiting) > MAX_FRAME_SKIP:
            self._write(list(tic.audio.reshape(-1, *self._silence.shape)))

    def close(self) -> None:
        self._write([])

    def _write(self, sounds: list[NDArray[np.int16]]) -> None:
        pictures, self._waiting = self._waiting, []
        padded = [self._silence] * len(pictures) + sounds
        for picture, sound in zip(pictures, padded[len(sounds) :], strict=True):
            self._video.write(picture, sound)

    def _picture(self, tic: Tic) -> NDArray[np.uint8]:
        view = Image.fromarray(to_rgb(tic.state.screen_buffer, self._screen_format))
        width = round(view.width * HEIGHT / view.height / 2) * 2
        view = view.resize((width, HEIGHT), Image.Resampling.NEAREST)
        score = f"frags {tic.frags}   deaths {tic.deaths}"
        ImageDraw.Draw(view).text(
            (12, 8), score, "white", self._font, stroke_width=1, stroke_fill="black"
        )
        return np.asarray(view)
