"""Training, scoring and filming agents in the ViZDoom tasks."""
