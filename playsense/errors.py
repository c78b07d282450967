"""The error that the application raises."""


class UsageError(ValueError):
    """A request cannot be carried out as given. The message says why, and what to do."""
