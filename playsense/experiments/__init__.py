"""The two papers' experiments, as lists of runs, and what carries runs out. Start with `run`."""
