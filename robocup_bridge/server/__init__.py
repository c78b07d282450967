"""The simulator behind the real UDP protocol, for unmodified clients."""

from robocup_bridge.server.server import Server

__all__ = ["Server"]
