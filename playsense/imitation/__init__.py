"""Learning by observation, for any game: named images in, a command and its parameters out."""
