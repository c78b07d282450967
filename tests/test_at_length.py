"""Checks that take minutes. `make test-long` runs them."""

import contextlib
import os
from pathlib import Path

import gymnasium
import numpy as np
import psutil
import pytest
import vizdoom
import vizdoom.gymnasium_wrapper

from benchmarks import policy_subjects
from hearing_plugin import AddHearing, Emitter, Hearing, openal
from hearing_plugin.live.scenario import bundled, maps_in

pytestmark = [
    pytest.mark.skipif("PLAYSENSE_LONG" not in os.environ, reason="`make test-long` runs it"),
    pytest.mark.skipif(not openal.is_installed(), reason="the game's sounds need OpenAL"),
    pytest.mark.usefixtures("in_an_empty_folder"),
]


@pytest.fixture
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def all_maps():
    """Yield the config and map of each scenario, and of each Freedoom map."""
    for config in sorted(Path(vizdoom.scenarios_path).glob("*.cfg")):
        game = vizdoom.DoomGame()
        game.load_config(str(config))
        wad = bundled(Path(game.get_doom_scenario_path() or game.get_doom_game_path()).name)
        if wad is not None:  # The commercial games are not there.
            yield from ((config.stem, name) for name in maps_in(wad))


@contextlib.contextmanager
def playing(config, name):
    game = vizdoom.DoomGame()
    game.load_config(f"{vizdoom.scenarios_path}/{config}.cfg")
    game.set_doom_map(name)
    game.set_mode(vizdoom.Mode.PLAYER)
    game.set_window_visible(False)
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    game.set_automap_buffer_enabled(False)
    game.set_audio_buffer_enabled(False)
    if config.startswith(("cig", "multi")):
        game.add_game_args("-host 1 -deathmatch")
    emitters = [Emitter("beacon", at=(0, 0)), Emitter("footsteps", actor="DoomImp")]
    hearing = Hearing(game, emitters, game_sounds=True)
    game.init()
    with contextlib.closing(game):
        yield game, hearing


def wander(game, hearing, steps):
    """Press buttons at random. Return whether anything was heard."""
    random, was_heard = np.random.default_rng(0), False
    for _ in range(steps):
        if game.is_episode_finished():
            game.new_episode()
        game.make_action(list(random.random(game.get_available_buttons_size()) < 0.3), 4)
        was_heard |= bool(hearing.listen().any())
    return was_heard


def test_every_bundled_and_freedoom_map_is_heard_for_200_steps():
    heard = {}
    for config, name in all_maps():
        with playing(config, name) as (game, hearing):
            heard[config, name] = wander(game, hearing, 200)
    assert len(heard) >= 87
    assert [where for where, was_heard in heard.items() if not was_heard] == []


def test_every_registered_environment_steps_with_hearing():
    ids = [name for name in gymnasium.registry if name.startswith("Vizdoom")]
    free = [name for name in ids if not name.startswith("VizdoomDoom")]
    assert len(free) >= 364
    for name in free:
        with AddHearing(gymnasium.make(name, frame_skip=3), game_sounds=True) as env:
            env.reset()
            assert env.step(env.action_space.sample())[0] in env.observation_space, name


def test_memory_is_flat_over_100_000_steps():
    with playing("deathmatch", "map01") as (game, hearing):
        processes, megabytes = [psutil.Process(), *psutil.Process().children()], []
        for steps in (10_000, 90_000):
            wander(game, hearing, steps)
            megabytes.append([process.memory_info().rss / 2**20 for process in processes])
    print("Megabytes, ours and the engine's:", np.round(megabytes, 1).tolist())
    assert np.diff(megabytes, axis=0).max() < 5


@pytest.mark.parametrize("name", policy_subjects.NAMES)
def test_the_benchmark_has_a_twin_in_torch_for_each_policy(name):
    assert len(policy_subjects.subject(name).batch(3).popitem()[1]) == 3
