"""Learning a RoboCup player from recordings, judging it, and filming it."""
