"""Live matches: an agent in a running game, alone or against bots, other agents and people."""
