"""What each step from a datagram to a command costs, beside its peers, on one thread.

python benchmarks/soccer.py [--recording FILE] [--pyrus FOLDER]

FOLDER is a clone of Cyrus2D/Pyrus2D, whose imports need `pip install pyrusgeom coloredlogs`.
"""

import itertools
import math
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tyro

from playsense import shipped
from playsense.cli.command import table
from robocup_bridge import Rules, See, encode, parse, play_matches, render_views
from robocup_bridge.client.squad import Squad
from robocup_bridge.game.percept import LANDMARKS, MAX_PLAYERS, Kind
from robocup_bridge.pictures import views
from robocup_bridge.player import make_team
from robocup_bridge.protocol.replies import Joined
from robocup_bridge.server.reports import report_cycle
from robocup_bridge.sources.decisions import read_decisions

RECORDING = Path(__file__).parent.parent / "tests/data/robocup/krislet_minute.jsonl.gz"
MESSAGES, PASSES, CYCLES = 300, 10, 200
SHIFT = 4  # OpenCV takes fractions of a pixel as fixed-point numbers.
EMPTY_VIEWS = np.full((2, views.SIZE, views.SIZE, 3), views.GRASS, np.uint8)


def medians(rivals: Mapping[str, Callable[[Any], object]], inputs: Sequence[Any]) -> list[float]:
    """Microseconds a call. The rivals take turns, so that a busy moment slows them alike."""
    times: dict[str, list[float]] = {name: [] for name in rivals}
    for _, (name, work) in itertools.product(range(PASSES), rivals.items()):
        for item in inputs:
            start = time.perf_counter()
            work(item)
            times[name].append(time.perf_counter() - start)
    return [1e6 * np.median(each) for each in times.values()]


def pyrus_parser(folder: Path) -> Callable[[bytes], None]:
    sys.path.insert(0, str(folder))
    import team_config

    team_config.DISABLE_FILE_LOG = True
    from lib.player.sensor.visual_sensor import SeeParser
    from lib.rcsc.game_time import GameTime

    parser, moments = SeeParser(), itertools.cycle([GameTime(1, 0), GameTime(2, 0)])
    return lambda datagram: parser.parse(datagram[:-1].decode(), "Left", next(moments))


def role_of(kind: int, landmark: int, team: bytes) -> int:
    if kind == Kind.PLAYER:
        return {b"": views.STRANGER, b"Left": views.TEAMMATE}.get(team, views.OPPONENT)
    if kind == Kind.GOAL and landmark >= 0:
        return views.OWN_GOAL if LANDMARKS[landmark] == "g l" else views.OPPOSING_GOAL
    return {Kind.BALL: views.BALL, Kind.LINE: views.LINE}.get(kind, views.FLAG)


def render_with_opencv(see: See) -> np.ndarray:
    """The same two pictures for a left player, by cv2.circle and cv2.line."""

    def at(x: float, y: float) -> tuple[int, int]:
        return round((x - 0.5) * 2**SHIFT), round((y - 0.5) * 2**SHIFT)

    rows = see.objects[["kind", "landmark", "team", "distance", "direction"]].tolist()
    shown = sorted((role_of(*row[:3]), row[3], math.radians(row[4])) for row in rows)
    images, middle, smooth = EMPTY_VIEWS.copy(), views.SIZE / 2, (cv2.LINE_AA, SHIFT)
    for image, (scale, foot, shows_all, radii) in zip(
        images, (views.FULL, views.ZOOMED), strict=True
    ):
        size = round(radii[views.TEAMMATE] * 2**SHIFT)
        cv2.circle(image, at(middle, foot), size, views.COLOURS[views.LINE], -1, *smooth)
        for role, distance, bearing in shown:
            reach, colour, radius = distance * scale, views.COLOURS[role], radii[role]
            sine, cosine = math.sin(bearing), math.cos(bearing)
            if role == views.LINE:
                ends = (at(middle + far * sine, foot - reach - far * cosine) for far in (-4e3, 4e3))
                cv2.line(image, *ends, colour, max(1, round(2 * radius)), *smooth)
                continue
            if shows_all:
                reach /= max(1.0, abs(reach * sine) / (middle - 5), reach * cosine / (foot - 5))
            elif reach > views.SIZE:
                continue
            centre = at(middle + reach * sine, foot - reach * cosine)
            cv2.circle(image, centre, round((radius + 1) * 2**SHIFT), views.GRASS, -1, *smooth)
            cv2.circle(image, centre, round(radius * 2**SHIFT), colour, -1, *smooth)
    return images


def team_cycles(policy: str) -> list[float]:
    """Milliseconds from eleven players' datagrams to their commands, in cycles of a match."""
    team = make_team(shipped(policy), MAX_PLAYERS)
    seats = [Joined("l", number + 1, "before_kick_off") for number in range(MAX_PLAYERS)]
    squad, times = Squad(team, "Left", seats), []

    def on_step(simulator: Any) -> None:
        reports = [report for report in report_cycle(simulator) if report.player < MAX_PLAYERS]
        start, decisions = time.perf_counter(), team.decisions
        for _, row, datagram in reports:
            squad.perceive(row, parse(datagram), 100.0 * simulator.matches["cycle"][0])
        for _, command in squad.act():
            encode(command)
        if team.decisions - decisions == MAX_PLAYERS:
            times.append(1e3 * (time.perf_counter() - start))

    teacher = f"expert:{policy}"
    play_matches(teacher, teacher, MAX_PLAYERS, rules=Rules(CYCLES), on_step=on_step)
    return times[1:]


def main(recording: Path = RECORDING, pyrus: Path | None = None) -> None:
    """Time the first few hundred `see` messages of a recording, and teams of eleven."""
    cv2.setNumThreads(1)
    sees = [decision.see for decision in itertools.islice(read_decisions(recording), MESSAGES)]
    datagrams = list(map(encode, sees))
    parsers = {"ours": parse} | ({"Pyrus2D": pyrus_parser(pyrus)} if pyrus else {})
    painters = {"ours": lambda see: render_views(see, "l", "Left"), "OpenCV": render_with_opencv}
    ours, theirs = (np.array([paint(see) for see in sees], int) for paint in painters.values())
    print(f"{len(sees)} messages, with {np.mean([len(s.objects) for s in sees]):.0f} objects each")
    print(f"OpenCV's pictures differ from ours by {np.abs(ours - theirs).mean():.2f} of 255 levels")

    rows: list[tuple[str, ...]] = [("microseconds", "ours", "peer", "its time", "ratio")]
    for step, rivals, inputs in (("parse", parsers, datagrams), ("render_views", painters, sees)):
        own, *other = medians(rivals, inputs)
        peer = (list(rivals)[1], f"{other[0]:.1f}", f"{other[0] / own:.1f}") if other else ("",) * 3
        rows.append((step, f"{own:.1f}", *peer))
    print(table(rows), end="\n\n")
    rows = [("eleven players, ms a cycle", "median", "99th percentile")]
    for policy in ("krislet", "striker"):
        rows.append((policy, *(f"{ms:.1f}" for ms in np.percentile(team_cycles(policy), [50, 99]))))
    print(table(rows))


if __name__ == "__main__":
    tyro.cli(main)
