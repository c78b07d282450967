"""The referee, the goalie and the seed. The physics is held to recordings in the file beside."""

import numpy as np
import pytest

from robocup_bridge import MatchError, Rules, Simulator, play_matches
from robocup_bridge.actions import Verb
from robocup_bridge.game.play_modes import Mode, spell_call
from robocup_bridge.habits import Habits
from robocup_bridge.percept import Kind, objects_of
from robocup_bridge.simulator.player_types import draw_player_types


class Scene:
    """A left goalie and a right player, in open play with no noise."""

    def __init__(self, ball=0j, velocity=0j, goalie=-45 + 20j, opponent=30 + 20j):
        self.simulator = Simulator(1, 1, rules=Rules(kick_off_wait=1, noise=False))
        self.simulator.join(0, 1, "Left", Habits(19), goalie=True)
        self.simulator.join(1, 1, "Right", Habits(19))
        self.simulator.step()
        self.match, self.calls = self.simulator.matches[0], []
        self.ball, (self.goalie, self.opponent) = self.match["ball"], self.match["players"][::11]
        self.match["mode"], self.match["mode_side"] = Mode.PLAY_ON, -1
        self.ball["position"], self.ball["velocity"] = ball, velocity
        self.match["previous_ball"] = ball
        self.goalie["position"], self.opponent["position"] = goalie, opponent

    def play(self, cycles=1, goalie=(0, 0, 0), opponent=(0, 0, 0)):
        for _ in range(cycles):
            self.simulator.actions[:, 0, 0] = [(*goalie, 0, 0), (*opponent, 0, 0)]
            self.simulator.step()
            made = self.match["calls"][: self.match["calls_made"]]
            self.calls += [spell_call(call["mode"], call["side"]) for call in made]
        return self.calls


def test_a_goalie_catches_carries_the_ball_twice_and_kicks():
    scene = Scene(ball=-44, velocity=-2, goalie=-45, opponent=-40)
    assert scene.play(goalie=(Verb.CATCH, 0, 0)) == ["goalie_catch_ball_l", "free_kick_l"]
    assert abs(scene.opponent["position"] - scene.ball["position"]) > 9.15
    for x in (-42, -40, -38):
        scene.play(goalie=(Verb.MOVE, x, 3))
    assert scene.ball["position"] == pytest.approx(-40 + 0.385 + 3j)
    assert scene.play(goalie=(Verb.KICK, 60, 0))[-1] == "play_on"
    assert scene.ball["velocity"].real == pytest.approx(60 * 0.027 * 0.94)


@pytest.mark.parametrize(("ball", "direction"), [(-43.7, 0), (-44 + 0.6j, 0), (-46, 180)])
def test_a_catch_beyond_the_arms_fails_and_bans_another_for_five_cycles(ball, direction):
    scene = Scene(ball=ball, goalie=-45)
    assert scene.play(goalie=(Verb.CATCH, direction, 0)) == []
    scene.ball["position"] = -44
    assert scene.play(4, goalie=(Verb.CATCH, 0, 0)) == []
    assert scene.play(goalie=(Verb.CATCH, 0, 0))[0] == "goalie_catch_ball_l"


@pytest.mark.parametrize(("ball", "speed"), [(30.9, 2.7 * 0.5 * 0.94), (29.1, 0), (32.1, 0)])
def test_a_tackle_reaches_only_ahead_and_costs_ten_cycles(ball, speed):
    scene = Scene(ball=ball, opponent=30)
    scene.opponent["body"] = 0
    scene.play(opponent=(Verb.TACKLE, 90, 0))
    assert scene.ball["velocity"] == pytest.approx(speed * 1j)
    scene.play(10, opponent=(Verb.TURN, 10, 0))
    assert scene.opponent["body"] == 0
    scene.play(opponent=(Verb.TURN, 10, 0))
    assert scene.opponent["body"] == 10


def test_only_a_goalie_catches_and_only_in_its_own_area():
    assert Scene(ball=46, opponent=45).play(opponent=(Verb.CATCH, 0, 0)) == []
    scene = Scene(ball=-19, goalie=-20)
    scene.play(goalie=(Verb.CATCH, 0, 0))
    assert scene.play(31) == ["goalie_catch_ball_l", "catch_fault_l", "free_kick_r"]


def test_a_ball_that_stays_in_one_spot_is_dropped_with_everyone_away_from_it():
    scene = Scene(ball=5, goalie=4, opponent=7)
    assert scene.play(100) == []
    assert scene.play() == ["drop_ball", "play_on"]
    assert min(abs(each["position"] - 5) for each in (scene.goalie, scene.opponent)) > 9.15


@pytest.mark.parametrize(("y", "call"), [(6.5, "goal_l"), (7.5, "goal_kick_r")])
def test_a_goal_needs_the_ball_between_the_posts(y, call):
    scene = Scene(ball=51 + y * 1j, velocity=2)
    assert scene.play() == [call]
    assert scene.match["goals"].tolist() == [call == "goal_l", 0]


def test_far_players_lose_their_number_and_before_protocol_18_their_team():
    def shares_told(protocol, distance):
        simulator = Simulator(400, 1)
        simulator.join(0, 1, "Left", Habits(protocol, "narrow"))
        simulator.join(1, 1, "Right", Habits(protocol))
        simulator.player(0, 1)["position"] = -20
        simulator.player(1, 1)["position"] = distance - 20
        simulator.step()
        seen = np.concatenate([objects_of(senses) for senses in simulator.senses[0, :, 0]])
        players = seen[seen["kind"] == Kind.PLAYER]
        return np.mean(players["number"] == 1), np.mean(players["team"] == b"Right")

    assert shares_told(9, 30) == pytest.approx((0.5, 1), abs=0.08)
    assert shares_told(9, 49.4) == pytest.approx((0, 0.53), abs=0.08)
    assert shares_told(19, 66) == (0, 1)


def test_types_trade_one_ability_for_another_and_the_goalie_keeps_the_default():
    types = draw_player_types(np.random.default_rng(0))
    assert len(set(types.tolist())) == 18
    assert np.corrcoef(types["dash_power_rate"], types["stamina_inc_max"])[0, 1] < -0.999
    simulator = Simulator(1, 3, rules=Rules(kick_off_wait=1))
    for number in (1, 2, 3):
        simulator.join(0, number, "Left", Habits(), goalie=number == 3)
    simulator.step()
    assert simulator.matches["players"]["type_id"][0, :3].tolist() == [1, 2, 0]


def test_a_seed_fixes_each_match_whatever_is_played_beside_it():
    def balls(matches, seed):
        ends = []
        teams = "expert:striker", "expert:krislet"

        def note(simulator):
            if simulator.matches["cycle"][0] == 60:
                ends.extend(simulator.matches["ball"]["position"].tolist())

        play_matches(*teams, 3, matches, seed, Rules(half_cycles=80), on_step=note)
        return ends

    assert balls(2, seed=1) == balls(4, seed=1)[:2]
    assert len({*balls(4, seed=1), *balls(4, seed=2)}) == 8


def test_an_action_that_is_not_finite_is_refused_and_nothing_moves():
    scene = Scene(velocity=1)
    with pytest.raises(MatchError, match="not finite"):
        scene.play(goalie=(Verb.DASH, np.nan, 0))
    assert scene.ball["position"] == 0


def test_random_play_keeps_everything_on_the_field_and_ends():
    simulator, random = Simulator(20, 11, rules=Rules(half_cycles=300)), np.random.default_rng(0)
    for side in (0, 1):
        for number in range(1, 12):
            simulator.join(side, number, "LR"[side], Habits(9, "wide"), goalie=number == 1)
    ball, players, modes = simulator.matches["ball"], simulator.matches["players"], set()
    for cycle in range(3000):
        simulator.actions["verb"] = random.integers(len(Verb), size=simulator.actions.shape)
        for name in ("first", "second", "turn_neck"):
            simulator.actions[name] = random.uniform(-200, 200, simulator.actions.shape)
        if cycle % 20 == 0:  # A crowd round the ball.
            players["position"][:, ::3] = ball["position"][:, None]
        simulator.step()
        modes.update(simulator.matches["mode"].tolist())
        assert np.abs(players["position"].real).max() <= 57.5 + 1e-4
        assert np.abs(ball["position"]).max() < 70
        if not simulator.playing:
            break
    assert not simulator.playing
    assert len(modes) >= 8
