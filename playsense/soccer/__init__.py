"""Recording and learning RoboCup players, judging them, and filming them."""
