import json

import numpy as np
import onnx
import pytest

import playsense
from onnx_policy import PolicyError
from robocup_bridge import Dash, Kick, LearnedPlayer, Turn, encode, parse
from robocup_bridge.game.play_modes import Mode
from robocup_bridge.memory.recollection import RECOLLECTION
from robocup_bridge.policy import Options
from robocup_bridge.repertoire import Form, forbidden


@pytest.mark.parametrize(
    ("side", "objects", "expected"),
    [
        ("l", "((f c) 20 3)", Turn(40)),
        ("l", "((b) 20.1 -12 0 0)", Turn(-12)),
        ("l", "((b) 8.2 1 0 0)", Turn(1)),
        ("l", "((b) 8.2 0 0 0)", Dash(82)),
        ("l", "((g r) 30 -20) ((b) 0.7 10 0 0)", Kick(100, -20)),
        ("r", "((g l) 30 25) ((b) 0.7 10 0 0)", Kick(100, 25)),
        ("r", "((g r) 30 25) ((b) 0.7 10 0 0)", Turn(40)),
    ],
)
def test_the_shipped_player_follows_krislets_rule(krislet, side, objects, expected):
    command = LearnedPlayer(krislet, side, "Us").decide(parse(f"(see 1 {objects})".encode()))
    assert type(command) is type(expected)
    assert vars(command) == pytest.approx(vars(expected), abs=2)
    assert parse(encode(command)) == command


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"game": "doom"}, "a doom policy"),
        ({"views_version": 0}, "another release"),
        ({"commands": [{"name": "dash", "parameters": ["power"]}]}, "one row for each"),
        ({"commands": [{"name": n, "parameters": []} for n in ("a", "b", "c")]}, "'a' is missing"),
        ({"view_width": "wide)(bye"}, "no player can have"),
        ({"synch_see": [[]]}, "no player can have"),
        ({"numbers": [1] * 12}, "no player can have"),
        ({"cycles_per_decision": 1.5}, "no player can have"),
        ({"cycles_per_decision": 10**30}, "no player can have"),
        (
            {"commands": [{"name": "turn", "parameters": [], "words": {"moment": "1)(bye"}}]},
            "number",
        ),
        (
            {"commands": [{"name": "turn", "parameters": [], "words": {"moment": "1"}}]},
            "not a comm",
        ),
        ({"cycles_per_decision": "often"}, "does not fit"),
    ],
)
def test_a_policy_that_does_not_fit_the_game_is_refused(tmp_path, change, complaint):
    model = onnx.load(playsense.shipped("krislet"))
    entry = model.metadata_props[-1]
    entry.value = json.dumps(json.loads(entry.value) | change)
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(PolicyError, match=complaint):
        LearnedPlayer(tmp_path / "other.onnx", "l", "Us")


@pytest.mark.parametrize(
    ("mode", "goalie", "moves", "barred"),
    [
        (Mode.GOAL, False, 9, ["catch"]),
        (Mode.FREE_KICK, False, 0, ["move", "catch"]),
        (Mode.FREE_KICK, True, 1, []),
        (Mode.FREE_KICK, True, 2, ["move"]),  # A third gets an error reply.
    ],
)
def test_what_the_rules_forbid_is_barred(mode, goalie, moves, barred):
    mind = np.zeros(1, RECOLLECTION)[0]
    mind["mode"], mind["mode_is_ours"], mind["moves"] = mode, True, moves
    assert forbidden(goalie, mind) == barred


def test_playing_imports_no_torch(run_python):
    done = run_python(
        "import sys, playsense; from robocup_bridge import LearnedPlayer, parse\n"
        "player = LearnedPlayer(playsense.shipped('krislet'), side='l', team='Us')\n"
        "print(player.decide(parse(b'(see 1)')).head, 'torch' in sys.modules)"
    )
    assert done.stdout == "turn False\n", done.stderr


def test_a_parameter_that_is_not_finite_is_blamed_on_the_policy():
    options = Options([Form("dash", parameters=("power",))], np.ones(1), np.full((1, 1), np.nan))
    with pytest.raises(PolicyError, match="diverged"):
        options.best()
