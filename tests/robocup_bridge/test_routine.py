import pytest

from robocup_bridge import Dash, Turn, parse
from robocup_bridge.habits import Habits
from robocup_bridge.protocol.commands import ChangeView, Done, Init, Move, SynchSee
from robocup_bridge.protocol.replies import Joined
from robocup_bridge.routine import Routine

BODY = "(sense_body 0 (view_mode high normal) (stamina 8000 1) (speed 0))"
SEE = "(see 0)"


def start(command, period=1, play_mode="play_on", side="l", number=1):
    habits = Habits(cycles_per_decision=period)
    return Routine(Joined(side, number, play_mode), habits, lambda see: command)


def after(routine, *texts):
    for text in texts:
        routine.perceive(parse(text.encode()))
    return routine.act()


@pytest.mark.parametrize("period", [1, 2, 3])
def test_it_decides_at_its_teachers_rate_however_often_it_sees(period):
    routine = start(Dash(50), period)
    sent = [after(routine, BODY, SEE) + after(routine, SEE) for _ in range(6)]
    assert sent == [[] if cycle % period else [Dash(50)] for cycle in range(6)]


def test_it_keeps_running_between_views():
    routine = start(Dash(50))
    assert after(routine, BODY) == []
    assert after(routine, SEE) == after(routine, BODY) == [Dash(50)]


def test_after_a_turn_it_waits_for_a_view_that_shows_the_turn():
    routine = start(Turn(30))
    assert after(routine, BODY, SEE) == [Turn(30)]
    assert after(routine, SEE, BODY) == []
    assert after(routine, SEE) == [Turn(30)]


@pytest.mark.parametrize("call", ["before_kick_off", "goal_l_1", "goal_r_12"])
def test_it_takes_its_place_once_before_each_kick_off(call):
    routine = start(Dash(50))
    assert after(routine, f"(hear 9 referee {call})", BODY, SEE) == [Move(-10, 0)]
    assert after(routine, BODY, SEE) == [Dash(50)]


def test_eleven_players_take_eleven_places_in_their_own_half():
    places = {start(None, 1, "before_kick_off", "r", n).act()[0] for n in range(1, 12)}
    assert len(places) == 11
    assert all(place.x < 0 for place in places)


def test_in_synchronous_mode_it_acts_only_when_asked_and_always_says_done():
    routine = start(Dash(50), period=2)
    assert after(routine, "(think)") == [Done()]
    assert after(routine, BODY, SEE) == []
    assert after(routine, "(think)") == [Dash(50), Done()]
    assert after(routine, BODY, "(think)") == [Done()]


def test_it_keeps_the_score_and_heeds_only_the_referee():
    routine = start(Dash(50), side="r")
    after(routine, "(score 5 1 2)", "(hear 6 referee goal_l_3)", "(hear 7 referee goal_kick_l)")
    after(routine, '(hear 8 10 opp "time_over")', "(error too_many_moves)")
    assert routine.goals == {"l": 3, "r": 1}
    assert routine.errors == ["too_many_moves"]
    assert not routine.finished
    assert after(routine, "(hear 9 referee time_over)", BODY, SEE) == []
    assert routine.finished


def test_habits_become_the_commands_that_ask_for_them():
    assert (Habits().greeting("Us"), Habits().requests()) == (Init("Us"), [])
    habits = Habits(15, "wide", synch_see=True)
    assert habits.greeting("Us") == Init("Us", 15)
    assert habits.requests() == [SynchSee(), ChangeView("wide", "high")]
