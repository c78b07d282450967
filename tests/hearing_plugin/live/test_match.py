import contextlib
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import vizdoom

from hearing_plugin import Hearing, HearingError, play
from hearing_plugin.engine.workspace import Workspace
from hearing_plugin.live.agents import PolicyAgent
from hearing_plugin.live.hearing_setup import HearingSetup
from hearing_plugin.live.loop import MatchInterrupted
from hearing_plugin.tasks.udmf import PLAYER_START, Room, Thing, map_wad
from onnx_policy import Policy, PolicyError

SCREEN = {"screen": ((120, 160, 3), np.uint8)}


def test_a_seed_fixes_a_lockstep_match_and_each_life_starts_afresh(witness, folder):
    agents = witness(), witness()
    first, again = (play(a, bots=3, lockstep=True, minutes=0.5, seed=1) for a in agents)
    assert first[:5] == again[:5]
    assert first.others == again.others
    assert sorted(other.name for other in first.others) == ["MacGyver", "McClane", "Rambo"]
    assert (first.tics, first.ending, first.late) == (1050, "time limit", 0)
    assert 1 < first.deaths <= len(agents[0].lives) <= first.deaths + 1
    assert not any(life[0]["last_action"].any() for life in agents[0].lives)
    assert not list(folder.iterdir())


def test_it_respawns_by_itself_where_the_rules_do_not_force_that(witness):
    rules = "+sv_forcerespawn 0"
    result = play(witness(), config="cig", lockstep=True, minutes=0.5, game_args=rules, seed=1)
    assert result.frags == -result.deaths < -1  # Alone, it blows itself up.


def test_a_frag_limit_ends_the_match(witness):
    result = play(witness(), bots=7, lockstep=True, frag_limit=2, seed=1)
    assert (result.ending, result.others[0].frags) == ("frag limit", 2)


def test_a_scenario_is_played_for_its_episodes(witness):
    agent = witness(buttons=["MOVE_LEFT"])
    result = play(agent, config="BASIC", lockstep=True, episodes=3)
    assert (result.episodes, len(agent.lives), result.ending) == (3, 3, "episode limit")
    assert result.reward == pytest.approx(-900, abs=60)  # It never fires, and each tic costs 1.


def test_an_episode_that_ends_by_its_exit_counts_once(witness):
    game, totals = vizdoom.DoomGame(), []
    agent = witness(buttons=["MOVE_LEFT", "MOVE_RIGHT", "ATTACK"])
    terms = {"config": "basic", "lockstep": True, "episodes": 1, "seed": 3}
    result = play(agent, game, on_step=lambda _: totals.append(game.get_total_reward()), **terms)
    assert (result.episodes, len(agent.lives), result.reward) == (1, 1, totals[-1])
    assert result.tics < 300  # The monster was hit before the time ran out.


def test_a_users_game_can_be_played_again_and_a_wad_starts_on_its_own_map(witness, tmp_path):
    room = Room([(-99, -99), (-99, 99), (99, 99), (99, -99)])
    wad = tmp_path / "my map.wad"
    wad.write_bytes(map_wad([room], [Thing(PLAYER_START, 7, 0)]).replace(b"MAP01", b"MAP09"))
    game, agent = vizdoom.DoomGame(), witness(game_variables=["POSITION_X"])
    for _ in range(2):
        play(agent, game, wad=wad, lockstep=True, minutes=0.001, game_args="+sv_cheats 1")
        assert (game.is_running(), game.get_game_args()) == (False, "")
    assert [life[0]["gamevariables"][0] for life in agent.lives] == [7, 7]


def test_a_lag_holds_each_action_back(witness):
    steps = []
    play(witness(), lockstep=True, lag=1, minutes=0.01, on_step=steps.append)
    held, *new = steps[2].buttons
    assert held == steps[1].buttons[-1] != new[0] == new[1] == new[2]


def test_a_late_decision_repeats_the_last_action_and_the_game_goes_on(witness):
    agent, steps, released = witness(), [], threading.Event()

    def decide(observation):
        if any(step.buttons[-1][2] for step in steps):
            assert released.wait(60)  # Only a game that goes on can release it.
        return [0, 1, 3]

    def on_step(step):
        steps.append(step)
        if sum(each.buttons[-1][2] == 3 for each in steps) == 8:
            released.set()
            raise KeyboardInterrupt

    agent.decide = decide
    with pytest.raises(MatchInterrupted) as interruption:
        play(agent, minutes=1, on_step=on_step)
    assert interruption.value.result.late >= 5
    assert all(row == [0, 1, 3] for step in steps[-5:] for row in step.buttons)


def test_decisions_that_a_slow_callback_costs_are_counted(witness):
    steps = []
    result = play(
        witness(buttons=["USE"]),
        minutes=0.02,
        on_step=steps.append,
        on_tic=lambda _: time.sleep(0.3),
    )
    assert result.late == result.decisions > len(steps)
    assert sum(len(step.buttons) for step in steps) == result.tics - steps[0].tic


def test_bots_come_from_the_users_own_file(witness):
    Path("mine.cfg").write_text('{\n name "Big Bob"\n}\n{ name T-800\n}\n{\n name Zed\n}\n')
    terms = {"lockstep": True, "minutes": 0.01, "game_args": "+viz_bots_path mine.cfg"}
    assert {name for name, _ in play(witness(), bots=2, **terms).others} == {"Big Bob", "T-800"}


def test_a_hearing_that_lacks_what_the_agent_knows_is_refused(witness):
    game = vizdoom.DoomGame()
    agent = witness(hearing=HearingSetup(emitters=[{"sound": "beacon", "at": [0, 0]}]))
    with pytest.raises(HearingError, match="sample_rate=22050, and an emitter of beacon"):
        play(agent, game, hearing=Hearing(game, sample_rate=11025))
    with pytest.raises(HearingError, match="engine_audio=True"):
        play(witness(hearing=HearingSetup(source="engine")), game, hearing=Hearing(game))


def test_a_match_with_bots_alone_opens_no_port(witness, engines):
    sockets = []

    def look(step):
        sockets.append([psutil.Process(pid).net_connections("inet") for pid in engines()])

    play(witness(), bots=1, lockstep=True, minutes=0.001, on_step=look)
    assert sockets == [[[]]]


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"bots": 16}, "--bots must be from 0 to 15"),
        ({"minutes": float("nan")}, "--minutes"),
        ({"join": "127.0.0.1", "bots": 1}, "for the host"),
        ({"join": "127.0.0.1 +quit"}, "HOST:PORT"),
        ({"name": "two\nlines"}, "Give a name"),
        ({"map": "map01;quit"}, "no map's name"),
        ({"map": "map77"}, "map77"),
        ({"wad": "absent.wad"}, "no file absent.wad"),
        ({"wad": __file__}, "neither a WAD"),
        ({"minutes": None, "episodes": 1}, "does not end by itself"),
        ({"host": 2, "game_args": "-host 1"}, "role once"),
        ({"config": "basic", "bots": 1}, "Leave --bots"),
        ({"game_args": "+viz_nocheat 1"}, "hides the agent's depth"),
    ],
)
def test_a_mistake_is_refused_by_name(witness, terms, cause):
    with pytest.raises(HearingError, match=cause):
        play(witness(buffers=["depth"]), **{"minutes": 0.01, **terms})


@pytest.mark.parametrize("name", ["José", '<<<a";quit $b\\'])
def test_a_name_reaches_the_other_players_as_it_was_typed(witness, name):
    game, names = vizdoom.DoomGame(), set()

    def look(step):
        names.add(game.get_server_state().players_names[0])

    play(witness(), game, bots=1, lockstep=True, minutes=0.001, name=name, on_step=look)
    assert names == {name}


def test_a_name_that_vizdoom_cannot_report_is_explained(witness):
    game = vizdoom.DoomGame()

    def rename(step):
        game.send_game_command(b'name "Jos\xe9"')

    with pytest.raises(HearingError, match="name is not UTF-8"):
        play(witness(), game, bots=1, lockstep=True, minutes=0.01, on_step=rename)


def test_watching_every_tic_changes_nothing_for_the_agent(witness):
    footsteps = {"sound": "footsteps", "actor": "DoomPlayer", "trigger": "while_moving"}
    senses = {"hearing": HearingSetup(emitters=[footsteps]), "render": []}
    agents, tics = [witness(**senses), witness(**senses)], []
    terms = {"bots": 3, "lockstep": True, "lag": 1, "minutes": 0.15, "seed": 1}
    plain, watched = play(agents[0], **terms), play(agents[1], on_tic=tics.append, **terms)
    assert plain[:6] == watched[:6]
    assert plain.deaths
    np.testing.assert_equal(agents[0].lives, agents[1].lives)
    assert [tic.number for tic in tics] == list(range(1, watched.tics))


def test_a_policy_is_warmed_up_on_the_thread_that_will_ask_it(policy_file, monkeypatch):
    agent = PolicyAgent(Policy(policy_file(SCREEN, [1], buttons=["USE"])))
    threads = []
    monkeypatch.setattr(agent, "warm_up", lambda: threads.append(threading.get_ident()))
    monkeypatch.setattr(agent, "reset", lambda: threads.append(threading.get_ident()))
    play(agent, minutes=0.005)
    assert threads[0] == threads[1] != threading.get_ident()


def test_a_policy_that_gives_nan_is_stopped(policy_file):
    with pytest.raises(PolicyError, match=r"gave the buttons \[nan\]"):
        play(policy_file(SCREEN, [np.nan], buttons=["USE"]), lockstep=True)


def test_the_undertaker_is_not_taken_for_the_engine():
    with contextlib.closing(Workspace()) as workspace:
        assert not workspace.note_engine()
