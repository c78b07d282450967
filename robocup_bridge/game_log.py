"""Writing a simulated match as an .rcg, the game log that the league's monitors open."""

import contextlib
import gzip
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from onnx_policy.files import replacing
from robocup_bridge.errors import MatchError
from robocup_bridge.percept import MAX_PLAYERS, SIDES
from robocup_bridge.play_modes import spell_call
from robocup_bridge.protocol.message import LATEST_VERSION
from robocup_bridge.server.parameters import parameters
from robocup_bridge.simulator import Simulator
from robocup_bridge.simulator.vision import VIEW_ANGLES

_STANDING, _KICKING, _GOALIE = 0x1, 0x2, 0x8
_SHOWN = [
    *("side", "number", "type_id", "present", "kicking", "goalie", "position", "velocity"),
    *("body", "neck", "low_quality", "synch_see", "view_width"),
    *("stamina", "effort", "recovery", "capacity"),
]


@contextlib.contextmanager
def logging_game(path: str | os.PathLike[str]) -> Iterator[Callable[[Simulator], None]]:
    """Yield an `on_step` that logs the first match from its kick-off on, as text of version 6.

    The file appears when the block ends, even early by an error or Ctrl-C.
    """
    if not Path(path).name.endswith((".rcg", ".rcg.gz")):
        raise MatchError(f"Monitors open a log named .rcg or .rcg.gz, not {path}.")
    opener: Any = gzip.open if Path(path).suffix == ".gz" else open
    with contextlib.ExitStack() as stack:
        draft = stack.enter_context(replacing(path))
        file = stack.enter_context(opener(draft, "wt", encoding="ascii", newline="\n"))
        written: dict[str, str] = {}

        def on_step(simulator: Simulator) -> None:
            match = simulator.matches[0]
            if not match["time"] or written.get("playmode") == "time_over":
                return
            if not written:
                settings = (
                    each.write(LATEST_VERSION) for each in parameters(match, False, LATEST_VERSION)
                )
                print("ULG6", *settings, sep="\n", file=file)
            for head, news in _standing(match).items():
                if written.get(head) != news:
                    written[head] = news
                    file.write(f"({head} {match['time']} {news})\n")
            file.write(_show(match))

        try:
            yield on_step
        finally:
            if written:
                stack.close()


def _standing(match: np.void) -> dict[str, str]:
    names = [name.decode() or "null" for name in match["players"]["team"][::MAX_PLAYERS]]
    return {
        "playmode": spell_call(match["mode"], match["mode_side"]),
        "team": "{} {} {} {}".format(*names, *match["goals"]),
    }


def _show(match: np.void) -> str:
    ball, players = match["ball"], match["players"]
    shown = map(_player, players[_SHOWN].tolist(), players["counts"].tolist())
    motion = _motion(ball["position"], ball["velocity"])
    return f"(show {match['time']} ((b) {motion}) {' '.join(shown)})\n"


def _player(shown: tuple[Any, ...], counts: list[int]) -> str:
    side, number, type_id, present, kicking, goalie, position, velocity, *rest = shown
    body, neck, low_quality, synch_see, width, stamina, effort, recovery, capacity = rest
    kicks, dashes, turns, says, neck_turns, catches, moves, view_changes = counts
    state = present * (_STANDING | kicking * _KICKING | goalie * _GOALIE)
    return (
        f"(({SIDES[side]} {number}) {type_id} {state:#x} {_motion(position, velocity)} "
        f"{body:.3f} {neck:.3f} (v {'hl'[low_quality]} {VIEW_ANGLES[synch_see][width]:g}) (fp 0 0) "
        f"(s {stamina:g} {effort:g} {recovery:g} {capacity:g}) (c {kicks} {dashes} {turns} "
        f"{catches} {moves} {neck_turns} {view_changes} 0 {says} 0 0 0))"
    )


def _motion(position: complex, velocity: complex) -> str:
    return f"{position.real:.4f} {position.imag:.4f} {velocity.real:.4f} {velocity.imag:.4f}"
