"""Sampling a league team's decisions by how far the ball is.

Of eleven players, ten are usually far from the ball, and the match is won by the other. A sample
that was balanced by command would teach it to kick and tackle at thin air. One that goes by the
scene does not.
"""

import bisect
from collections.abc import Hashable
from random import Random

from playsense.imitation.sampling import BalancedSampler, in_handfuls
from playsense.soccer.variants import in_a_mirror, in_another_pose
from robocup_bridge.decisions import Decision
from robocup_bridge.game.play_modes import Mode
from robocup_bridge.protocol.see import See

_EDGES = (1.5, 5.0, 15.0)  # Metres.
_BANDS = len(_EDGES) + 2  # The last is for those who stand far off while play is stopped.
_MOST_VARIANTS = 6  # Of one decision.
_NO_VIEW = See.from_bytes(b"(see 0)")


class Bands:
    def __init__(self, size: int, seed: int) -> None:
        self._room, self._random = max(1, size // _BANDS), Random(seed)
        self._sampler = BalancedSampler[Decision](self._room, seed)

    def offer(self, player: Hashable, decision: Decision) -> None:
        assert decision.recollection is not None
        mind = decision.recollection[0]
        distance = abs(mind["belief"]["ball"]) if mind["ball_freshness"] else _EDGES[-1]
        band = bisect.bisect(_EDGES, distance)
        if band > 1 and mind["mode"] != Mode.PLAY_ON.value:
            band = _BANDS - 1
        self._sampler.offer(str(band), decision._replace(see=_NO_VIEW))  # A view is bulky.

    def sample(self) -> list[list[Decision]]:
        """Variants of the decisions. A scarce band gets several of each, half of them mirrored."""
        sample = []
        for band in sorted(self._sampler.kept):
            kept = self._sampler.kept.pop(band)  # Its memory serves the next band's variants.
            for index in range(min(self._room, _MOST_VARIANTS * len(kept))):
                repeat, row = divmod(index, len(kept))
                variant = in_another_pose(kept[row], self._random)
                sample.append(in_a_mirror(variant) if repeat % 2 else variant)
        return in_handfuls(sample)
