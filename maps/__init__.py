"""Data files: maps, scenario configs, sounds and the head response."""
