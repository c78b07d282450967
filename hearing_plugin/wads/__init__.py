"""The game's own files, read as far as their sounds."""
