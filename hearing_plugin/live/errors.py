"""The errors that a match raises."""

from hearing_plugin.errors import HearingError, HiddenPositionsError


class MatchError(HearingError):
    """A match cannot start as it was asked for. The message says why, and what to do."""


class HiddenMatchError(MatchError, HiddenPositionsError):
    """The match has `+viz_nocheat`, which hides something that the player needs."""
