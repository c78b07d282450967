"""The error that a match raises."""

from hearing_plugin.errors import HearingError


class MatchError(HearingError):
    """A match cannot start as it was asked for. The message says why, and what to do."""
