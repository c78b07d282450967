"""Senses for game agents: the command line, learning, video and the shipped policies.

Importing this package registers its Gymnasium environments.
"""

import hearing_plugin  # noqa: F401
from playsense.policies import shipped

__all__ = ["shipped"]
