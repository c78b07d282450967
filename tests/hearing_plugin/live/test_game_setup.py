import itertools
import json
from unittest.mock import ANY

import gymnasium
import numpy as np
import pytest
import vizdoom
import vizdoom.gymnasium_wrapper

from hearing_plugin import AddHearing, Emitter, HearingError, play
from hearing_plugin.live import screen
from hearing_plugin.live.agents import RandomAgent
from hearing_plugin.live.game_setup import GameSetup
from onnx_policy import PolicyError

SCREEN = {"screen": ((120, 160, 3), np.uint8)}


@pytest.fixture
def game():
    game = vizdoom.DoomGame()
    game.set_window_visible(False)
    yield game
    game.close()


def test_live_play_gives_what_the_environment_gave_in_training():
    options = {"frame_skip": 3, "depth_buffer_enabled": True, "render_crosshair": True}
    env = gymnasium.make("VizdoomBasic-MultiBinary-v1", **options)
    with AddHearing(env, [Emitter("beacon", at=(0, 100))]) as env:
        env.reset(seed=0)
        setup = GameSetup.of(env.unwrapped.game, 3, env.hearing)
        setup = GameSetup.parse(json.loads(json.dumps(setup.metadata())))

        steps = []
        play(RandomAgent(setup, 0), lockstep=True, episodes=1, seed=5, on_step=steps.append)
        env.unwrapped.game.close()
        env.unwrapped.game.set_seed(5)
        env.unwrapped.game.init()
        env.unwrapped.state = env.unwrapped.game.get_state()
        env.hearing.reset()
        env.hearing.listen(at_least=3)
        for step, after in itertools.pairwise(steps[:9]):
            trained_on, *_ = env.step(np.int8(step.buttons[0]))
            assert set(trained_on) == {"screen", "depth", "audio", "gamevariables"}
            for name, array in trained_on.items():
                np.testing.assert_array_equal(after.observation[name], array, name, strict=True)
        assert trained_on["audio"].any()


def test_a_game_is_described_as_it_was_set_up(game):
    for drawn in (list(screen.RENDER_FLAGS)[::2], list(screen.RENDER_FLAGS)[1::3]):
        setup = GameSetup(
            buttons=["USE", "LOOK_UP_DOWN_DELTA"],
            button_limits={"LOOK_UP_DOWN_DELTA": 4},
            screen_format="GRAY8",
            render=drawn,
            buffers=["automap"],
            automap_mode="WHOLE",
        )
        setup.apply(game)
        game.init()
        assert vars(GameSetup.of(game, 4)) == {**vars(setup), "scenario": ANY}
        game.close()


@pytest.mark.parametrize("name", ["CRCGCB", "BGR24", "ARGB32", "GRAY8"])
def test_every_screen_format_has_its_stated_shape_and_its_true_colours(witness, name):
    agent, tics = witness(screen_format=name, frame_stack=3), []
    play(agent, lockstep=True, minutes=0.01, seed=0, on_tic=tics.append)
    first, second, *_ = (observation["screen"] for observation in agent.lives[0])
    assert first.shape == agent.setup.inputs()["screen"].shape
    assert (first == first[0]).all()
    assert (second[:2] == first[0]).all()
    red, _, blue = screen.to_rgb(tics[0].state.screen_buffer, name).mean(axis=(0, 1))
    assert red == blue if name == "GRAY8" else red > blue  # The arena is brown.


def test_a_running_game_that_differs_is_refused_by_name(game, witness):
    witness(render=["hud"]).setup.apply(game)
    game.init()
    other = witness(resolution="RES_320X240", buffers=["depth"], render=[], buttons=["USE"])
    with pytest.raises(HearingError, match=r"buttons.*resolution.*rendered.*depth buffer"):
        play(other, game)
    assert play(witness(), game, minutes=0.01).tics == 21
    assert game.is_running()


def test_a_users_network_needs_to_name_only_its_buttons(policy_file):
    path = policy_file({"screen": ((150, 200, 1), np.uint8)}, [2.5], buttons=["LOOK_UP_DOWN_DELTA"])
    steps = []
    play(path, lockstep=True, minutes=0.01, on_step=steps.append)
    assert steps[0].observation["screen"].shape == (150, 200, 1)
    assert steps[0].buttons == [[2.5]] * 4


@pytest.mark.parametrize(
    ("inputs", "about", "cause"),
    [
        (SCREEN, {"buttons": None}, "wrong form"),
        (SCREEN, {"buttons": ["FLY"]}, "no button called 'FLY'"),
        (SCREEN, {"buttons": ["USE", "ATTACK"]}, "names 2 buttons"),
        (SCREEN, {"frame_skip": 0}, "frame_skip must be from 1"),
        (SCREEN, {"button_limits": {"USE": "1"}}, "limit of USE"),
        (SCREEN, {"hearing": {"tics": 4.0}}, "whole number"),
        (SCREEN, {"hearing": {"emitters": [1]}}, "wrong form"),
        (SCREEN, {"render": 0}, "not a list"),
        (SCREEN, {"scenario": {"wad": 1}}, "must be names"),
        (SCREEN, {"game": "soccer"}, "is a soccer policy"),
        (SCREEN, {"resolution": "RES_320X240"}, r"'screen' is .*120.* gives .*240"),
        ({"audio": ((10, 2), np.int16)}, {}, "'audio' is .* only screen"),
        (
            {"audio": ((2520, 2), np.int16)},
            {"hearing": {"emitters": [{"sound": "/a.wav", "at": [0, 0]}]}},
            "author's own",
        ),
        (SCREEN, {"scenario": {"wad": "mine.wad"}}, "mine.wad.*\n.*--config"),
        (SCREEN, {"scenario": {"wad": "basic.wad", "map": "a;quit"}}, "no map's name"),
    ],
)
def test_a_policy_that_does_not_fit_is_refused_by_name(policy_file, inputs, about, cause):
    with pytest.raises((PolicyError, HearingError), match=cause):
        play(policy_file(inputs, [1], **{"buttons": ["USE"], **about}))
