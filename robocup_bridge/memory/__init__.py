"""What a player makes of all that it has seen: where it is, and where the others were."""
