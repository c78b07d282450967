"""A team's conduct, message by message, also when messages are lost, late or repeated."""

import numpy as np
import pytest

from robocup_bridge import Dash, Turn, parse
from robocup_bridge.actions import ACTION, as_action
from robocup_bridge.client.squad import Squad
from robocup_bridge.habits import Habits
from robocup_bridge.protocol.commands import AskScore, ChangeView, Done, Init, Move, SynchSee
from robocup_bridge.protocol.replies import Joined
from robocup_bridge.team import Team

SEE = "(see 0)"


def body(time=0):
    return f"(sense_body {time} (view_mode high normal) (stamina 8000 1) (speed 0))"


class Stubborn(Team):
    """Always gives one command, and notes the batches that it was asked in."""

    waits_after_turns = True

    def __init__(self, size, command, habits):
        super().__init__(size)
        self.command, self.habits, self.batches = command, habits, []

    def decide(self, senses, routines, rows):
        self.batches.append(rows.tolist())
        return np.array([as_action(self.command)] * len(rows), ACTION)


class Talk:
    def __init__(self, command=None, play_mode="play_on", side="l", size=1, **habits):
        self.team = Stubborn(size, command or Dash(50), Habits(**habits))
        self.squad = Squad(self.team, "Us", [Joined(side, n + 1, play_mode) for n in range(size)])
        self.ms = 0

    def tell(self, *texts, row=0, after_ms=100):
        self.ms += after_ms
        for text in texts:
            self.squad.perceive(row, parse(text.encode()), self.ms)

    def after(self, *texts, **how):
        self.tell(*texts, **how)
        return [command for _, command in self.squad.act()]


@pytest.mark.parametrize("period", [1, 2, 3])
def test_it_decides_at_its_teachers_rate_however_often_it_sees(period):
    talk = Talk(cycles_per_decision=period)
    sent = [talk.after(body(), SEE) + talk.after(SEE, after_ms=0) for _ in range(6)]
    assert sent == [[] if cycle % period else [Dash(50)] for cycle in range(6)]


@pytest.mark.parametrize("cycle_ms", [100, 110, 130])
def test_it_keeps_its_teachers_pace_by_the_watch_when_the_server_runs_slow(cycle_ms):
    talk = Talk(cycles_per_decision=2)
    sent = [talk.after(body(time), f"(see {time})", after_ms=cycle_ms) for time in range(1, 201)]
    assert sum(map(len, sent)) == pytest.approx(cycle_ms, abs=1)


def test_it_keeps_running_between_views():
    talk = Talk()
    assert talk.after(body()) == []
    assert talk.after(SEE) == talk.after(body()) == [Dash(50)]


def test_after_a_turn_it_waits_for_a_view_that_shows_the_turn():
    talk = Talk(Turn(30))
    assert talk.after(body(5), "(see 5)") == [Turn(30)]
    assert talk.after(body(6), "(see 5)") == []  # That one came late, or twice.
    assert talk.after("(see 6)") == [Turn(30)]


@pytest.mark.parametrize("call", ["before_kick_off", "goal_l_1", "goal_r_12"])
def test_it_takes_its_place_once_before_each_kick_off(call):
    talk = Talk()
    assert talk.after(f"(hear 0 referee {call})", body(), SEE) == [Move(-10, 0)]
    assert talk.after(body(), SEE) == [Dash(50)]


def test_eleven_players_take_eleven_places_in_their_own_half():
    places = set(Talk(play_mode="before_kick_off", side="r", size=11).after())
    assert len(places) == 11
    assert all(place.x < 0 for place in places)


def test_a_team_waits_for_all_of_a_cycles_messages_and_decides_in_one_batch():
    talk = Talk(size=3, protocol=19)
    for row in range(3):
        talk.tell(body(1), row=row)
        assert talk.squad.is_waiting
        talk.tell("(see 1)", row=row)
    assert not talk.squad.is_waiting
    assert talk.after() == [Dash(50)] * 3
    assert talk.team.batches == [[0, 1, 2]]


def test_in_synchronous_mode_it_acts_only_when_asked_and_always_says_done():
    talk = Talk(cycles_per_decision=2)
    assert talk.after("(think)") == [Done()]
    assert talk.after(body(), SEE, after_ms=0) == []
    assert talk.after("(think)", after_ms=0) == [Dash(50), Done()]
    assert talk.after(body(), "(think)", after_ms=0) == [Done()]
    assert talk.after(body(), "(think)", after_ms=0) == [Dash(50), Done()]


def test_a_repeated_or_late_sense_body_is_no_new_cycle():
    talk = Talk()
    assert talk.after(body(7), "(see 7)") == [Dash(50)]
    assert talk.after(body(7), after_ms=2) == talk.after(body(6)) == []
    assert talk.after(body(8)) == [Dash(50)]


def test_a_view_begins_its_cycle_if_the_sense_body_is_lost_or_late():
    talk = Talk()
    assert talk.after(body(7), "(see 7)") == talk.after("(see 8)") == [Dash(50)]
    assert talk.after(body(8)) == []


def test_it_keeps_the_score_and_heeds_only_the_referee():
    talk = Talk(side="r")
    talk.tell("(score 5 1 2)", "(hear 6 referee goal_l_3)", "(hear 7 referee goal_kick_l)")
    talk.tell('(hear 8 10 opp "time_over")', "(error too_many_moves)", "(score 5 1 2)")
    assert talk.squad.state[2:] == ("goal_kick_l", (3, 1), 0, ("too_many_moves",))
    assert talk.after("(hear 9 referee time_over)", body(), SEE) == []
    assert talk.squad.finished


def test_a_late_or_repeated_call_does_not_undo_a_newer_one():
    talk = Talk(size=2)
    talk.tell("(hear 6 referee goal_l_1)", "(hear 6 referee kick_off_r)")
    talk.tell("(hear 6 referee goal_l_1)", "(hear 2 referee kick_in_l)", row=1)
    assert talk.squad.state.play_mode == "kick_off_r"


@pytest.mark.parametrize(("call", "cycles"), [("goal_l_1", 3), ("kick_in_r", 102)])
def test_the_running_clock_makes_up_for_a_lost_play_on(call, cycles):
    talk = Talk(play_mode=call)
    talk.tell(*map(body, range(1, cycles)))
    assert talk.squad.state.play_mode == call
    talk.tell(body(cycles))
    assert talk.squad.state.play_mode == "play_on"


@pytest.mark.parametrize("extra_halves", [0, 2])
def test_a_clock_that_stands_at_full_time_makes_up_for_a_lost_whistle(extra_halves):
    talk = Talk()
    talk.tell(f"(server_param (half_time 3)(nr_normal_halfs 2)(nr_extra_halfs {extra_halves}))")
    sent = [command for _ in range(8) for command in talk.after(body(60))]
    assert sent == [AskScore()]
    assert talk.squad.finished == (extra_halves == 0)


def test_a_request_for_a_view_is_repeated_until_it_is_granted():
    talk = Talk(view_width="wide")
    assert talk.after(body(1)) == [ChangeView("wide", "high")]
    assert talk.after(body(2).replace("normal", "wide")) == []


def test_habits_become_the_commands_that_ask_for_them():
    assert (Habits().greeting("Us"), Habits().requests()) == (Init("Us"), [])
    habits = Habits(15, "wide", synch_see=True)
    assert habits.greeting("Us") == Init("Us", 15)
    assert habits.requests() == [SynchSee(), ChangeView("wide", "high")]
