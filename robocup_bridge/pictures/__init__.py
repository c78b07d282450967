"""Drawing the pitch, as a player sees it and as a spectator does."""
