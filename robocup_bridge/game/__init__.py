"""The terms that all the rest shares: the pitch, the play modes and the names of teams."""
