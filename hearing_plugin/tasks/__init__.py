"""Gymnasium environments that are solved by ear, and the maps that they generate."""

from typing import Literal

Goal = Literal["fixed", "big-room", "any-room"]
"""Where the pillar of the five rooms stands."""
Cue = Literal["binaural", "pitch", "raw", "none"]
"""What is heard in the five rooms."""
