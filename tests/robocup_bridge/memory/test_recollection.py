"""What a player recalls, held to the simulator's truth, and how that is drawn."""

import numpy as np
import pytest

from robocup_bridge import Dash, Rules, Simulator, Turn
from robocup_bridge.actions import ACTION, as_action
from robocup_bridge.game.play_modes import Mode
from robocup_bridge.game.vectors import wrap
from robocup_bridge.habits import Habits
from robocup_bridge.memory.recollection import LONG_AGO, RECOLLECTION, mirrored, recollect
from robocup_bridge.pictures import views
from robocup_bridge.protocol.commands import ChangeView, TurnNeck
from robocup_bridge.sketches import POISE_FEATURES, SKETCH_NAMES, describe_poise, sketch


class Watcher:
    """A player at -20 - 10j of its own pitch, with the ball 10 m ahead and an opponent 20 m."""

    def __init__(self, side=0, ball_velocity=0j):
        self.side, self.way = side, 1 - 2 * side
        self.simulator = Simulator(1, 1, rules=Rules(kick_off_wait=1, heterogeneous=False))
        for each, name in enumerate(("Left", "Right")):
            self.simulator.join(each, 1, name, Habits(18, "narrow"))
        self.simulator.step()
        match = self.simulator.matches[0]
        match["mode"], match["mode_side"] = Mode.PLAY_ON, -1
        self.ball, (self.me, self.other) = match["ball"], match["players"][::11][:: self.way]
        self.me["position"], self.me["body"] = (-20 - 10j) * self.way, 180 * side
        self.ball["position"], self.other["position"] = (-10 - 10j) * self.way, -13j * self.way
        self.ball["velocity"] = ball_velocity * self.way
        self.recollections = np.zeros(1, RECOLLECTION)
        self.mind = self.recollections[0]
        self.do()

    def do(self, *commands):
        action = np.array([as_action(*commands)], ACTION)
        self.simulator.actions[self.side, 0] = action
        self.simulator.step()
        senses = self.simulator.senses[self.side, 0]
        recollect(self.recollections, senses, action, np.zeros(1, np.int64))

    def others(self):
        return self.mind["others"][self.mind["others"]["freshness"] > 0]


@pytest.mark.parametrize("side", [0, 1])
def test_a_player_knows_its_pose_between_views_however_it_turns_its_neck(side):
    watcher, random = Watcher(side), np.random.default_rng(0)
    watcher.do(ChangeView("wide"))
    for _ in range(60):
        body = Dash(100) if random.random() < 0.7 else Turn(random.uniform(-90, 90))
        watcher.do(body, TurnNeck(random.uniform(-120, 120)))
        belief = watcher.mind["belief"]
        assert abs(belief["position"] - watcher.me["position"] * watcher.way) < 1
        assert abs(wrap(belief["facing"] - watcher.me["body"] - 180 * side)) < 12


def test_a_ball_rolls_on_and_a_player_stays_while_it_looks_away():
    watcher = Watcher(ball_velocity=1j)
    for _ in range(10):
        watcher.do(TurnNeck(-90))
    belief = watcher.mind["belief"]
    assert watcher.mind["ball_freshness"] == LONG_AGO - 10
    assert abs(belief["position"] + belief["ball"] - watcher.ball["position"]) < 1.5
    assert watcher.others()["position"] == pytest.approx([-13j], abs=1.5)
    assert not watcher.mind["ball_missed"]


def test_what_is_looked_for_in_vain_is_given_up():
    watcher = Watcher()
    watcher.ball["position"], watcher.other["position"] = -40, -45
    watcher.do()
    assert watcher.mind["ball_missed"]
    assert len(watcher.others()) == 0


def test_the_sketches_are_turned_to_the_body_and_not_to_the_head():
    watcher = Watcher()
    watcher.do(Turn(90), TurnNeck(-90))
    around = sketch(watcher.recollections)[SKETCH_NAMES.index("around"), 0]
    rows, columns = np.nonzero((around == views.COLOURS[views.BALL]).all(axis=-1))
    assert (rows.mean() + 0.5, columns.mean() + 0.5) == pytest.approx((48, 48 - 13), abs=2.5)


def test_a_mirror_flips_the_sketches_and_the_poise():
    watcher = Watcher(ball_velocity=0.5j)
    watcher.do(Turn(25), TurnNeck(-20))
    watcher.do(Dash(100, 90))
    both = np.concatenate([watcher.recollections, mirrored(watcher.recollections)])
    seen, flipped = sketch(both).swapaxes(0, 1).astype(int)
    assert np.abs(seen[:, :, ::-1] - flipped).max() <= 2
    poise, other = (dict(zip(POISE_FEATURES, row, strict=True)) for row in describe_poise(both))
    for name in ("y", "facing_y", "speed_right", "neck"):
        assert other[name] == -poise[name] != 0
    assert other["looked_45"] == poise["looked_315"] != poise["looked_45"]
