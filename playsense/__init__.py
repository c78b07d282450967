"""Senses for game agents: the command line, learning, video and the shipped policies."""

from playsense.policies import shipped

__all__ = ["shipped"]
