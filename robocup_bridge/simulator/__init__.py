"""The 2D league's physics, senses and referee, on arrays. It knows neither text nor network."""

from robocup_bridge.simulator.rules import Rules
from robocup_bridge.simulator.simulator import Simulator

__all__ = ["Rules", "Simulator"]
