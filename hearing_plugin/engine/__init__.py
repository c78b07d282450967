"""What a running engine can be asked for: the player, the map, its console and its audio."""
