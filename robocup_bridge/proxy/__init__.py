"""A UDP proxy that records unmodified teams as they play on any server."""

from robocup_bridge.proxy.proxy import Proxy

__all__ = ["Proxy"]
