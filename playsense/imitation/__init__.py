"""Learning by observation, for any game: named observations in, choices and amounts out."""
