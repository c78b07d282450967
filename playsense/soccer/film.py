"""A simulated match as a video: the pitch, beside the two views of the left team's first player."""

import contextlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image as Picture
from PIL import ImageDraw

from playsense.soccer.lettering import FAINT, INK, LARGE, PAPER, SMALL
from playsense.video import VideoWriter
from robocup_bridge import Simulator
from robocup_bridge.game.play_modes import Mode, spell_call
from robocup_bridge.habits import CYCLE_MS
from robocup_bridge.percept import LEFT
from robocup_bridge.pictures import overhead
from robocup_bridge.pictures.brush import Image
from robocup_bridge.pictures.views import SIZE, render_senses

_HEADING, _GAP = 32, 4
_VIEWS_X = overhead.WIDTH + _GAP
_WIDTH = _VIEWS_X + SIZE
_LONGEST_NAME = 24


@contextlib.contextmanager
def filming(path: Path, names: tuple[str, str]) -> Iterator[Callable[[Simulator], None]]:
    """Yield an `on_step` that adds a frame of the first match, in real time, until its end."""
    frame = np.full((_HEADING + overhead.HEIGHT, _WIDTH, 3), PAPER, np.uint8)
    with VideoWriter(path, fps=1000 / CYCLE_MS) as writer:

        def on_step(simulator: Simulator) -> None:
            match = simulator.matches[0]
            if match["mode"] == Mode.TIME_OVER and not match["calls_made"]:
                return
            mode = spell_call(match["mode"], match["mode_side"])
            seconds = int(match["time"]) * CYCLE_MS // 1000
            frame[:_HEADING] = _heading(names, tuple(match["goals"].tolist()), mode, seconds)
            frame[_HEADING:, : overhead.WIDTH] = overhead.draw_pitch(match, ringed=0)
            views = render_senses(simulator.senses[LEFT, 0], [0])
            frame[_HEADING:, _VIEWS_X:] = views.reshape(-1, SIZE, 3)
            frame[_HEADING + SIZE : _HEADING + SIZE + _GAP, _VIEWS_X:] = PAPER
            writer.write(frame)

        yield on_step


@lru_cache(maxsize=1)
def _heading(names: tuple[str, str], goals: tuple[int, int], mode: str, seconds: int) -> Image:
    picture = Picture.new("RGB", (_WIDTH, _HEADING), PAPER)
    pen, middle, y = ImageDraw.Draw(picture), overhead.WIDTH / 2, _HEADING / 2
    pen.text((middle, y), "{} - {}".format(*goals), INK, LARGE, anchor="mm")
    for name, colour, offset, anchor in zip(
        names, overhead.SIDE_COLOURS, (-40, 40), ("rm", "lm"), strict=True
    ):
        pen.text(
            (middle + offset, y), Path(name).name[:_LONGEST_NAME], colour, LARGE, anchor=anchor
        )
    pen.text((8, y), f"{seconds // 60}:{seconds % 60:02}   {mode}", FAINT, SMALL, anchor="lm")
    pen.text((_VIEWS_X, y), "what the ringed player sees: full, zoomed", FAINT, SMALL, anchor="lm")
    return np.asarray(picture)
