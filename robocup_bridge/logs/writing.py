"""Writing a simulated match as an .rcg, the game log that the league's monitors open."""

import contextlib
import gzip
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from onnx_policy.files import replacing
from robocup_bridge.errors import MatchError
from robocup_bridge.game.play_modes import spell_call
from robocup_bridge.protocol.message import LATEST_VERSION
from robocup_bridge.server.parameters import parameters
from robocup_bridge.server.show import spell_positions, spell_score
from robocup_bridge.simulator import Simulator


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
            mode = spell_call(match["mode"], match["mode_side"])
            for head, news in ("playmode", mode), ("team", spell_score(match)):
                if written.get(head) != news:
                    written[head] = news
                    file.write(f"({head} {match['time']} {news})\n")
            file.write(f"(show {match['time']} {spell_positions(match)})\n")

        try:
            yield on_step
        finally:
            if written:
                stack.close()
