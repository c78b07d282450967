"""A video of an agent at a task: its view and its hearing, beside the map."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import vizdoom

from hearing_plugin.tasks.episodes import Step
from hearing_plugin.tasks.pillar import PillarEnv
from playsense.doom.panel import Panel
from playsense.doom.settings import TaskSettings
from playsense.video import VideoWriter


@contextlib.contextmanager
def filming(path: Path, task: TaskSettings, episodes: int) -> Iterator[Callable[[Step], None]]:
    """Yield an `on_step` that films the first few episodes.

    An agent looks only a few times a second. For a smooth film, a twin of its game repeats each
    action one tic at a time.
    """
    with replace(task, cue="binaural").make("test", frame_skip=1) as env:
        twin = env.unwrapped
        assert isinstance(twin, PillarEnv)
        with VideoWriter(path, vizdoom.DEFAULT_TICRATE, twin.hearing.sample_rate) as video:
            yield _Camera(twin, video, episodes).follow


class _Camera:
    def __init__(self, twin: PillarEnv, video: VideoWriter, episodes: int) -> None:
        self._twin, self._video, self._episodes = twin, video, episodes
        self._episode = self._tic = 0

    def follow(self, step: Step) -> None:
        self._episode += step.action is None
        if self._episode > self._episodes:
            return
        if step.action is None:
            self._twin.reset(options={"maze_seed": step.info["maze_seed"]})
            self._panel = Panel(self._twin.hearing)
            self._tic = 0
            return
        while self._tic < step.info["tics"]:
            observation, *_ = self._twin.step(np.int64(step.action))
            self._tic += 1
            screen, audio = observation["screen"], observation["audio"]
            caption = f"maze {self._episode}, tic {self._tic}"
            self._video.write(self._panel.draw(screen, audio, caption), audio)
