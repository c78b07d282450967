"""The errors that this package raises."""


class HearingError(ValueError):
    """A sound, a setting or a game cannot be used as given. The message says what to do."""


class HiddenPositionsError(HearingError):
    """The game runs with `+viz_nocheat`, so only the engine's own audio can be had."""
