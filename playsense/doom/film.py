"""A video of an agent at a task: its view and its hearing, beside the map."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import vizdoom
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from hearing_plugin.tasks.episodes import Step
from hearing_plugin.tasks.maze import MazeEnv
from hearing_plugin.tasks.udmf import walls_of
from hearing_plugin.wrapper import Observation
from playsense.doom.map_picture import BACKGROUND, SOUND, WALL, MapPicture
from playsense.doom.settings import TaskSettings
from playsense.video import VideoWriter

VIEW = 640, 480
METER_RANGE_DB = 70
METER_WIDTH = 200


@contextlib.contextmanager
def filming(path: Path, task: TaskSettings, episodes: int) -> Iterator[Callable[[Step], None]]:
    """Yield an `on_step` that films the first few episodes.

    An agent looks only a few times a second. For a smooth film, a twin of its game repeats each
    action one tic at a time.
    """
    with task.make("test", frame_skip=1) as env:
        twin = env.unwrapped
        assert isinstance(twin, MazeEnv)
        with VideoWriter(path, vizdoom.DEFAULT_TICRATE, twin.hearing.sample_rate) as video:
            yield _Camera(twin, video, episodes).follow


class _Camera:
    def __init__(self, twin: MazeEnv, video: VideoWriter, episodes: int) -> None:
        self._twin, self._video, self._episodes = twin, video, episodes
        self._episode = self._tic = 0
        self._font = ImageFont.load_default(16)

    def follow(self, step: Step) -> None:
        self._episode += step.action is None
        if self._episode > self._episodes:
            return
        if step.action is None:
            self._twin.reset(options={"maze_seed": step.info["maze_seed"]})
            self._map = MapPicture(walls_of(self._twin.maze.rooms), VIEW[1])
            self._tic = 0
            return
        while self._tic < step.info["tics"]:
            observation, *_ = self._twin.step(np.int64(step.action))
            self._tic += 1
            self._video.write(self._frame(observation), observation["audio"])

    def _frame(self, observation: Observation) -> NDArray[np.uint8]:
        width, height = VIEW
        frame = Image.new("RGB", (width + height, height))
        frame.paste(Image.fromarray(observation["screen"]).resize(VIEW, Image.Resampling.NEAREST))
        hearing = self._twin.hearing
        frame.paste(self._map.draw(hearing.pose, hearing.sources()), (width, 0))

        pen = ImageDraw.Draw(frame)
        pen.text((width + 38, 10), f"maze {self._episode}, tic {self._tic}", WALL, self._font)
        pen.text((width + 38, height - 29), "path of the sound", SOUND, self._font)
        pen.rectangle((0, height - 36, width, height), BACKGROUND)
        middle, y = width / 2, height - 18
        pen.text((middle - METER_WIDTH - 20, y), "left ear", WALL, self._font, anchor="rm")
        pen.text((middle + METER_WIDTH + 20, y), "right ear", WALL, self._font, anchor="lm")
        for side, level in zip((-1, 1), _levels(observation["audio"]), strict=True):
            start = middle + 3 * side
            pen.line((start, y, start + side * level * METER_WIDTH, y), SOUND, 12)
        return np.asarray(frame)


def _levels(audio: NDArray[np.int16]) -> list[float]:
    """Return how loud each ear is, from 0 to 1 on a scale of decibels."""
    decibels = 20 * np.log10((audio.std(axis=0) + 1) / 32768)
    return list(np.maximum(0, 1 + decibels / METER_RANGE_DB))
