import numpy as np
from numba import njit

from robocup_bridge.game.team_names import is_same_team
from robocup_bridge.percept import SEEN_OBJECT


def test_names_are_the_same_only_if_every_letter_is():
    rows = np.zeros(6, SEEN_OBJECT)
    rows["team"] = ["Red", "Red", "Reds", "", "R" * 32, "R" * 31 + "r"]
    compare = njit(lambda rows, one, other: is_same_team(rows[one].team, rows[other].team))
    for one, other in np.ndindex(6, 6):
        assert compare(rows, one, other) == (rows["team"][one] == rows["team"][other])
