"""The errors that this package raises. Each says what was wrong and, where it can, what to do."""


class ProtocolError(ValueError):
    """A datagram is malformed, or a message cannot be written in the protocol."""


class RecordingError(ValueError):
    """A recording cannot be read, or holds nothing of use."""


class ServerError(ConnectionError):
    """The soccer server is absent, refused a player, or went away."""


class MatchError(ValueError):
    """A match cannot be set up or played as asked."""


def shown(path: object) -> str:
    """A file's name for a message, in which it cannot begin a line or steer the terminal."""
    return str(path) if str(path).isprintable() else repr(str(path))
