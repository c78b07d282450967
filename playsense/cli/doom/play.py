"""`playsense doom play`"""

import contextlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from hearing_plugin.live.settings import TICS_PER_MINUTE, Match
from playsense.cli.arguments import PolicyArgument, reserved
from playsense.cli.command import Command, Report, table
from playsense.policies import locate

if TYPE_CHECKING:
    from hearing_plugin.live.score import Result

INTERRUPTED = 130


@dataclass(frozen=True, kw_only=True)
class Play(Command):
    """Play a policy in a live match: alone, against bots, as a host, or in another's game."""

    policy: PolicyArgument
    """A policy file, or a shipped name such as `duel`."""
    video: Path | None = None
    """Film the match, with sound, in this MP4 file."""
    overwrite: bool = False
    """Replace the video if there is one."""
    match: Match = field(default_factory=Match)

    def run(self) -> Report:
        self.match.check()
        path = locate(self.policy)

        from hearing_plugin.live.agents import PolicyAgent
        from hearing_plugin.live.match import play
        from onnx_policy import Policy
        from playsense.doom.match_film import filming_match
        from playsense.doom.progress import match_progress

        agent = PolicyAgent(Policy(path, seed=self.match.seed))
        is_deaf = agent.setup.hearing is None  # A film lends it ears.
        film = self.video and filming_match(self.video, agent)
        with (
            reserved("--video", self.video, self.overwrite),
            film or contextlib.nullcontext() as on_tic,
            match_progress(self.match) as on_step,
        ):
            return closing_table(
                lambda: play(agent, on_step=on_step, on_tic=on_tic, **asdict(self.match)), is_deaf
            )


def closing_table(play: Callable[[], "Result"], is_deaf: bool = False) -> Report:
    """Play a match and report it, even if Ctrl-C ends it."""
    from hearing_plugin.live.loop import MatchInterrupted

    try:
        result, status = play(), 0
    except MatchInterrupted as interruption:
        result, status = interruption.result, INTERRUPTED
    if is_deaf:
        result = result._replace(hearing=None)
    rows: list[tuple[str, object]] = [("frags", result.frags), ("deaths", result.deaths)]
    if result.others:
        rows += [("others", ", ".join(f"{name} {frags}" for name, frags in result.others))]
    else:
        rows += [("reward", f"{result.reward:g} in {result.episodes} episodes")]
    minutes = result.tics / TICS_PER_MINUTE
    rows += [("played", f"{minutes:.2f} minutes ({result.tics} tics) of {result.wad}")]
    if result.latency_median_ms is not None:
        latency = f"median {result.latency_median_ms:.2f} ms, 99% {result.latency_p99_ms:.2f} ms"
        rows += [("decision latency", latency)]
    rows += [("late decisions", f"{result.late} of {result.decisions}")]
    rows += [("hearing", result.hearing or "none"), ("ending", result.ending)]
    data = {**result._asdict(), "others": [other._asdict() for other in result.others]}
    return Report(data, table(rows), status)
