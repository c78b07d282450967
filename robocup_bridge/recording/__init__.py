"""Recordings of the datagrams that passed between players and a server."""

from robocup_bridge.recording.datagrams import Datagram, read_recording, writing_recording

__all__ = ["Datagram", "read_recording", "writing_recording"]
