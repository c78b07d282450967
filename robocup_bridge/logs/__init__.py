"""The server's own logs: an .rcg of where everything was, and an .rcl of what the players sent."""

from robocup_bridge.logs.pairs import LOG_SUFFIXES, log_pair
from robocup_bridge.logs.rebuilding import read_logs

__all__ = ["LOG_SUFFIXES", "log_pair", "read_logs"]
