"""What there is to hear: sounds, the emitters that play them, and the game's own."""
