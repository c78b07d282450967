"""The `playsense` command."""
