"""The soccer server's protocol: bytes to typed messages and back, with no I/O."""

from robocup_bridge.protocol.codec import encode, parse
from robocup_bridge.protocol.message import Message

__all__ = ["Message", "encode", "parse"]
