import numpy as np
import pytest

from robocup_bridge import MatchError, Rules, Simulator, parse, play_matches
from robocup_bridge.actions import ACTION, Verb
from robocup_bridge.client.listener import Listener, Scoreboard
from robocup_bridge.experts import expert
from robocup_bridge.game.play_modes import Mode
from robocup_bridge.game.vectors import polar
from robocup_bridge.percept import SENSES

# Of six five-a-side matches between Java Krislets on rcssserver 19.
REAL_SHARES, REAL_GOALS = {Verb.DASH: 73.5, Verb.TURN: 26.1, Verb.KICK: 0.39}, 13.5


def test_krislet_plays_as_the_java_one_does_on_the_real_server():
    commands = np.zeros(len(Verb))

    def count(simulator):
        commands[:] += np.bincount(simulator.actions["verb"].ravel(), minlength=len(Verb))

    results = play_matches("expert:krislet", "expert:krislet", matches=20, seed=7, on_step=count)
    shares = {
        verb: 100 * commands[verb] / commands[list(REAL_SHARES)].sum() for verb in REAL_SHARES
    }
    assert shares == pytest.approx(REAL_SHARES, abs=3)
    assert shares[Verb.KICK] == pytest.approx(REAL_SHARES[Verb.KICK], rel=0.25)
    assert results.goals.sum(axis=1).mean() == pytest.approx(REAL_GOALS, rel=0.25)


@pytest.mark.parametrize("side", [0, 1])
def test_striker_beats_krislet_from_either_side(side):
    teams = ["expert:striker", "expert:krislet"][:: 1 - 2 * side]
    goals = play_matches(*teams, matches=3, rules=Rules(half_cycles=1000)).goals.sum(axis=0)
    assert goals[side] > 10 * max(goals[1 - side], 1)


def staged(ball, *places, velocity=0j):
    """Strikers who face along x, after their first view of a ball in open play."""
    simulator = Simulator(1, len(places), rules=Rules(noise=False))
    team = expert("striker", len(places))
    simulator.join_team(0, "Us", team.habits)
    match = simulator.matches[0]
    match["mode"], match["mode_side"] = Mode.PLAY_ON, -1
    match["ball"]["position"], match["ball"]["velocity"] = ball, velocity
    match["players"]["position"][: len(places)], match["players"]["view_ticks"] = places, 1

    def step():
        simulator.step()
        team.act(simulator.senses[0, 0], simulator.actions[0, 0])
        return simulator.actions[0, 0].copy()

    return match, step


def test_striker_leaves_the_ball_to_a_nearer_teammate_and_goes_to_its_place():
    _, step = staged(0j, -4 + 0j, -12 + 1j)
    nearer, further = step()
    assert nearer.item()[:3] == (Verb.DASH, 100, pytest.approx(0, abs=3))
    assert further["verb"] == Verb.DASH
    assert further["second"] < -45  # Number 2 plays on the top wing.


def test_striker_passes_to_a_free_teammate_further_up():
    _, step = staged(-30 + 0j, -30.6 + 0j, -30 + polar(18, 30))
    assert step()[0].item()[:3:2] == (Verb.KICK, pytest.approx(30, abs=4))


@pytest.mark.parametrize("way", [1, -1])
def test_striker_turns_to_where_the_ball_went_out_of_sight(way):
    match, step = staged(8 + 0j, 0j, velocity=-3 + 1j * way)
    assert [step()[0]["verb"] for _ in range(2)] == [Verb.DASH] * 2
    match["ball"]["position"] = -30  # So that only its memory can tell the way.
    (turn,) = step()
    assert turn["verb"] == Verb.TURN
    assert turn["first"] * way > 90


def test_a_team_of_the_wrong_size_is_refused():
    with pytest.raises(MatchError, match="has 3 players, not 5"):
        play_matches(expert("krislet", 3), "expert:krislet")


def test_a_striker_whose_shirt_no_team_has_still_has_a_place():
    def decision(number):
        senses, actions = np.zeros(1, SENSES), np.zeros(1, ACTION)
        listener = Listener(senses, Scoreboard(), "l", "Us", number)
        listener.perceive(parse(b'(see 1 ((b) 30 0) ((p "Us" 3) 29 0))'))
        expert("striker", 1).act(senses, actions)
        return actions[0].item()

    assert decision(90) == decision(2) != decision(3)
