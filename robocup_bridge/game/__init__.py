"""The terms that all the rest shares: the pitch, the play modes and what a player perceives."""
