"""The error that this package raises."""


class HearingError(ValueError):
    """A sound, a setting or a game cannot be used as given. The message says what to do."""
