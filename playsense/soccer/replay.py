"""A recorded player's views as a video, with its command beside a policy's."""

import itertools
import os
from collections.abc import Collection, Hashable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image as Picture
from PIL import ImageDraw
from tqdm import tqdm

from playsense.errors import UsageError
from playsense.soccer.lettering import FAINT, INK, LARGE, PAPER, SMALL
from playsense.soccer.reading import read_all
from playsense.video import VideoWriter
from robocup_bridge import SoccerPolicy
from robocup_bridge.decisions import Decision
from robocup_bridge.habits import CYCLE_MS
from robocup_bridge.pictures import views
from robocup_bridge.pictures.views import SIZE, Image
from robocup_bridge.protocol.commands import Command
from robocup_bridge.repertoire import BODY_SLOT, Form, parameters_of

_GAP = 8
_LINE = 24
_COLUMNS = (_GAP, SIZE + 2 * _GAP)
_WIDTH, _HEIGHT = 2 * SIZE + 3 * _GAP, SIZE + 3 * _LINE + 2 * _GAP
_AGREES, _DIFFERS = (120, 220, 130), (255, 130, 110)
_LEGEND = {
    "self": views.LINE,
    "ball": views.BALL,
    "teammate": views.TEAMMATE,
    "opponent": views.OPPONENT,
    "either": views.STRANGER,
    "own goal": views.OWN_GOAL,
    "their goal": views.OPPOSING_GOAL,
    "flag": views.FLAG,
}


class Replayed(NamedTuple):
    player: str
    decisions: int
    agreement: float  # The share of decisions in which both chose the same kind of command.


def replay(
    policy: SoccerPolicy,
    recording: str | os.PathLike[str],
    video: str | os.PathLike[str],
    player: str | None = None,
    limit: int | None = None,
) -> Replayed:
    """Write a frame for each decision of one player, by default the first to decide.

    The video runs at the pace at which the policy decides.
    """
    decisions = _decisions_of(player, Path(recording), policy.inputs)
    first = next(decisions)
    shown = itertools.islice(itertools.chain([first], decisions), limit)
    backdrop = _draw_backdrop(list(first.images()))
    count = agreed = 0
    with VideoWriter(video, fps=1000 / CYCLE_MS / policy.habits.cycles_per_decision) as writer:
        for decision in tqdm(shown, "filming", unit="frame", leave=False, disable=None):
            (slots,) = policy.consider(decision.observation(), [writer])
            chosen = slots[BODY_SLOT].best(decision.forbidden())
            writer.write(_draw_frame(backdrop, decision, chosen))
            count += 1
            agreed += Form.of(chosen).name == decision.name
    policy.forget([writer])
    return Replayed(first.player.who, count, agreed / count)


def _decisions_of(
    player: str | None, recording: Path, inputs: Collection[str]
) -> Iterator[Decision]:
    """One player's, in the first file that has it."""
    present: dict[str, Hashable] = {}
    for whose, decision in read_all([recording], inputs):
        player = player or decision.player.who
        if decision.player.who == player and present.get(player, whose) != whose:
            return
        present[decision.player.who] = whose
        if decision.player.who == player:
            yield decision
    if player not in present:
        known = ", ".join(sorted(present))
        raise UsageError(f"{recording} has no player {player!r}. It has: {known}")


def _places(count: int) -> list[tuple[int, int, int]]:
    """The corner and the size of each of so many pictures, side by side."""
    size = (_WIDTH - _GAP) // count - _GAP
    return [
        (_GAP + n * (size + _GAP), _LINE + (_GAP + SIZE - size) // 2, size) for n in range(count)
    ]


def _draw_backdrop(names: Sequence[str]) -> Picture.Image:
    backdrop = Picture.new("RGB", (_WIDTH, _HEIGHT), PAPER)
    pen = ImageDraw.Draw(backdrop)
    for name, (x, y, _) in zip(names, _places(len(names)), strict=True):
        pen.text((x, y - _LINE + _GAP // 2), f"{name} view", FAINT, SMALL)
    x_legend, y = float(_GAP), _HEIGHT - _LINE
    for name, role in _LEGEND.items():
        pen.ellipse((x_legend, y + 3, x_legend + 9, y + 12), views.COLOURS[role])
        pen.text((x_legend + 14, y), name, FAINT, SMALL)
        x_legend += pen.textlength(name, SMALL) + 26
    return backdrop


def _draw_frame(backdrop: Picture.Image, decision: Decision, chosen: Command | None) -> Image:
    frame = backdrop.copy()
    pen, images = ImageDraw.Draw(frame), decision.images().values()
    for image, (x, y, size) in zip(images, _places(len(images)), strict=True):
        frame.paste(Picture.fromarray(image).resize((size, size)), (x, y))
    pen.text((_WIDTH - _GAP, _GAP), f"cycle {decision.see.time}", FAINT, SMALL, anchor="ra")
    y = SIZE + _LINE + 2 * _GAP
    verdict = _AGREES if Form.of(chosen).name == decision.name else _DIFFERS
    pen.text((_COLUMNS[0], y), f"expert: {_caption(decision.command)}", INK, LARGE)
    pen.text((_COLUMNS[1], y), f"policy: {_caption(chosen)}", verdict, LARGE)
    return np.asarray(frame)


def _caption(command: Command | None) -> str:
    values = ", ".join(f"{value:z.1f}" for value in parameters_of(command).values())
    return f"{Form.of(command).name} {values}"
