"""Learning a league team: a little of helios-base, recorded by the proxy and logged."""

import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import numpy as np
import pytest

from playsense.cli.main import main
from playsense.soccer.census import Census
from playsense.soccer.variants import in_a_mirror, in_another_pose
from robocup_bridge import Dash, Kick, LearnedPlayer, Rules, SoccerPolicy, Turn, encode, parse, play
from robocup_bridge import play_matches as simulate
from robocup_bridge.decisions import read_decisions
from robocup_bridge.game.play_modes import Mode
from robocup_bridge.game.vectors import wrap
from robocup_bridge.observation import RECOLLECTED
from robocup_bridge.policy import Options
from robocup_bridge.protocol.commands import ChangeView, Move, Tackle, TurnNeck
from robocup_bridge.repertoire import Form, discover
from robocup_bridge.server import Server

ROOT = Path(__file__).parents[3]
HELIOS = ROOT / "tests" / "data" / "helios"
KRISLET = ROOT / "tests" / "data" / "robocup" / "krislet_minute.jsonl.gz"
BODY = "(sense_body {} (view_mode high normal) (stamina 8000 1) (speed 0.4 0) (head_angle 0))"


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    out = tmp_path_factory.mktemp("league") / "clone.onnx"
    source = HELIOS / "match1-left6.jsonl.gz"
    small = "--examples", 1500, "--updates", 300, "--hidden-units", 32, "--batch-size", 64
    assert main(["soccer", "train", *map(str, (source, "--out", out, *small))]) == 0
    return out


@pytest.fixture
def decide(tmp_path):
    """A function from what a player sends in each cycle to its decisions."""

    def decide(*cycles):
        lines = [("send", "(init Us (version 18))"), ("recv", "(init l 4 play_on)")]
        for time, sent in enumerate(cycles, 1):
            lines += [("recv", BODY.format(time))]
            lines += [("recv", "(see 1 ((f c) 9 0) ((g r) 60 5) ((b) 5 20))")] * (time == 1)
            lines += [("send", sent)] * bool(sent)
        entries = ({"ms": 0, "who": "a", "dir": way, "text": text} for way, text in lines)
        (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, entries)))
        return list(read_decisions(path, RECOLLECTED))

    return decide


def test_each_cycle_is_one_decision_with_all_that_was_sent_in_it(decide):
    cycles = "(turn_neck 5)(turn 9)(dash 1)", "", "(change_view wide)", "(dash (l 80 0) (r 60 0))"
    assert [decision.commands for decision in decide(*cycles)] == [
        {"body": Turn(9), "turn_neck": TurnNeck(5)},
        {},
        {"change_view": ChangeView("wide")},
        {"body": Dash(70, 0)},
    ]


def test_commands_their_words_and_their_parameters_are_discovered():
    given = Dash(9), Dash(9, 45), Tackle(3), Tackle(3, "on"), Move(1, 2)
    cycles = [{"body": each} for each in given] + [{"change_view": ChangeView("wide")}]
    found = discover(cycles, ["body", "change_view"])
    assert list(map(str, found["body"])) == [
        *("dash POWER DIRECTION", "move X Y", "none", "tackle DIRECTION", "tackle DIRECTION on")
    ]
    assert list(map(str, found["change_view"])) == ["change_view wide", "none"]
    stored = [Form.read(json.loads(json.dumps(form.entry()))) for form in found["body"]]
    options = Options(stored, np.array([0, 0.5, 0, 0.1, 0.4]), np.full((5, 2), 7.0))
    assert (options.best(), options.best(barred=["move"])) == (Move(7, 7), Tackle(7, "on"))


def test_a_policys_words_cannot_become_another_command():
    with pytest.raises(ValueError, match="not one of"):
        Form.read({"name": "change_view", "parameters": [], "words": {"width": "wide)(bye"}})


@pytest.mark.parametrize("sent", ["(dash 100)", "(turn 30)", "(kick 50 -20)"])
def test_a_variants_command_aims_where_the_experts_did(decide, sent):
    def aim(decision):
        mind, command = decision.recollection[0], decision.command
        if isinstance(command, Turn):
            return mind["belief"]["facing"] + command.moment / (1 + 5 * abs(mind["velocity"]))
        return mind["belief"]["facing"] + (command.direction if isinstance(command, Kick) else 0)

    (decision,), random = decide(sent), Random(0)
    variants = [in_another_pose(decision, random) for _ in range(40)]
    facings = [each.recollection["belief"]["facing"][0] for each in variants]
    assert np.ptp(facings) > 90
    for variant in variants:
        if variant.command not in (Turn(180), Turn(-180)):  # That is as far as one turn goes.
            assert wrap(aim(variant) - aim(decision)) == pytest.approx(0, abs=0.01)
            assert aim(in_a_mirror(variant)) == pytest.approx(-aim(variant))


def test_with_no_options_a_league_team_gets_a_student_that_recollects(clone):
    policy = SoccerPolicy(clone)
    assert set(policy.inputs) == set(RECOLLECTED)
    assert set(policy.repertoire) == {"body", "change_view", "turn_neck"}
    assert (policy.habits.protocol, policy.habits.cycles_per_decision) == (18, 1)
    assert policy.habits.numbers == (6,)


def test_what_is_learned_from_a_recording_holds_on_the_logs_of_that_play(clone, capsys):
    chosen = "--team", "Red", "--numbers", "6", "--examples", "300", "--json"
    assert main(["soccer", "eval", str(clone), str(HELIOS / "match.rcg.gz"), *chosen]) == 0
    scores = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert scores["natural_f1"]["macro"] > scores["natural_majority_f1"]["macro"]
    assert "turn_neck_moment" in scores["median_error"]


@pytest.mark.parametrize("command", [["train", "--out", "a.onnx"], ["eval", "krislet"]])
def test_teams_of_different_kinds_are_not_blended(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    assert main(["soccer", *command, str(KRISLET), str(HELIOS / "match1-left6.jsonl.gz")]) == 2
    assert "--team" in capsys.readouterr().err


@pytest.mark.parametrize("slowness", [1, 2.5])
def test_the_kind_of_expert_is_told_however_slow_the_server_ran(slowness):
    for path, is_league in (KRISLET, False), (HELIOS / "match1-left6.jsonl.gz", True):
        census = Census()
        for decision in read_decisions(path):
            commands, ms = {"body": decision.command}, slowness * (decision.ms_since_previous or 0)
            census.count(decision._replace(commands=commands, ms_since_previous=ms))
        assert census.shows_a_world_model() == is_league


def test_a_player_knows_the_mode_from_the_answer_to_its_init(clone):
    player = LearnedPlayer(clone, "l", "Us", 6)
    for text in "(init l 6 before_kick_off)", BODY.format(0), "(see 0)":
        player.perceive(parse(text.encode()))
    player.decide()
    assert player._team._recollections["mode"] == Mode.BEFORE_KICK_OFF


def test_a_clone_sends_its_side_commands_in_one_datagram(clone):
    player = LearnedPlayer(clone, "l", "Us", 6)
    player.perceive(parse(BODY.format(1).encode()))
    sent = parse(encode(player.decide(parse(b"(see 1 ((f c) 9 0) ((g r) 60 5) ((b) 25 20))"))))
    assert TurnNeck in map(type, sent.commands[1:])


def test_a_clone_acts_in_every_cycle_and_turns_its_neck_in_the_simulator(clone):
    actions = []

    def note(simulator):
        actions.append(simulator.actions[0, 0].copy())

    simulate(clone, "expert:krislet", 2, rules=Rules(20, 1), on_step=note)
    assert (np.array(actions)["turn_neck"][5:35] != 0).mean() > 0.9


def test_a_clone_gets_no_error_from_the_built_in_server(clone):
    server = Server(port=0, synchronous=True, rules=Rules(15, 3))
    with server, ThreadPoolExecutor() as pool:
        address = str(server.address)
        ours = pool.submit(play, clone, address, "Us", 1, number=6, patience_s=60)
        pool.submit(play, "expert:krislet", address, "Them", 1, patience_s=60)
        server.run()
    assert ours.result().errors == ()
    assert ours.result().decisions >= 28


@pytest.mark.parametrize(("number", "ending"), [(1, "1 --goalie"), (7, "7"), (12, None)])
def test_the_start_script_fields_one_player(tmp_path, number, ending):
    (folder := tmp_path / "my team").mkdir()
    (tmp_path / "playsense").write_text('#!/bin/sh\necho "${PWD##*/}: $*"\n')
    (tmp_path / "playsense").chmod(0o755)
    start = [ROOT / "examples" / "start", "a.host", folder, str(number)]
    ran = subprocess.check_output(start, env={"PATH": f"{tmp_path}:{os.defpath}"}, text=True)
    command = "soccer play player.onnx --server a.host:6000 --team playsense --number"
    assert ran == (f"my team: {command} {ending}\n" if ending else "")
