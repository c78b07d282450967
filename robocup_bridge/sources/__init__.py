"""What there is to learn from: recordings and the server's logs, found and read alike."""

from robocup_bridge.sources.files import find_sources, read_events

__all__ = ["find_sources", "read_events"]
