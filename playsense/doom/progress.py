"""A progress bar for a match."""

import contextlib
import math
from collections.abc import Callable, Iterator

from tqdm import tqdm

from hearing_plugin.live.loop import Step
from hearing_plugin.live.settings import Match


@contextlib.contextmanager
def match_progress(match: Match) -> Iterator[Callable[[Step], None]]:
    """Yield an `on_step` that shows the game's time. Before the first step, it shows the wait."""
    total = match.tic_limit if match.tic_limit < math.inf else None
    label = "waiting for players" if match.join or (match.host or 1) > 1 else "starting"
    with tqdm(desc=label, total=total, unit="tic", leave=False, disable=None) as bar:

        def advance(step: Step) -> None:
            bar.set_description_str("playing", refresh=False)
            bar.update(step.tic - bar.n)

        yield advance
