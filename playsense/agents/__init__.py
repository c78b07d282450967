"""Exporting an agent that another library trained, with all that its wrappers do."""
