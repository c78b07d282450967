"""Emitters that change, and emitters on actors, on the real engine and with no OpenAL."""

import numpy as np
import pytest
import soundfile

from hearing_plugin import Emitter, Hearing, HearingError
from hearing_plugin.tasks.udmf import Thing

WALK = [0, 1]
IMP, BARREL = 3001, 2035
TONE = np.sin(np.arange(22050) * 2 * np.pi * 440 / 22050), 22050
BLIP = TONE[0][: 630 * 3], 22050


@pytest.fixture
def started(new_game):
    def start(*emitters, things=()):
        game = new_game(things=things)
        hearing = Hearing(game, emitters, reverb=False)
        game.init()
        game.send_game_command("god")
        assert not game.is_audio_buffer_enabled()
        return hearing

    return start


def test_an_emitter_is_added_moved_repitched_and_removed_while_the_game_runs(
    started, hear, measure
):
    hearing = started()
    assert not hear(hearing, 4).any()
    emitter = hearing.add(Emitter(TONE, at=(0, 100)))
    left = hear(hearing, 35)
    emitter.at, emitter.pitch = (0, -100), 1.1
    right = hear(hearing, 35, skip=5)
    hearing.remove(emitter)
    last = hear(hearing, 4)
    assert (measure.hertz(left), measure.hertz(right)) == pytest.approx((440, 484), abs=1)
    assert measure.level_difference(left) > 2 > -2 > measure.level_difference(right)
    assert not last[-630:].any()
    assert measure.worst_click(np.concatenate([left[2000:], right, last])) < -40
    assert (hearing.emitters, hearing.sources()) == ((), [])
    with pytest.raises(HearingError, match="not playing"):
        hearing.remove(emitter)


def test_removing_one_emitter_leaves_another_of_the_same_sound_undisturbed(started, hear):
    first, second = Emitter(TONE, at=(0, 100)), Emitter(TONE, at=(300, -100))
    both, alone = started(first, second), started(second)
    hear(both, 5), hear(alone, 5)
    both.remove(first)
    np.testing.assert_array_equal(hear(both, 8)[2000:], hear(alone, 8)[2000:])
    assert [source.origin for source in both.sources()] == [second]


def test_a_bad_sound_leaves_the_emitters_as_they_were(started, hear):
    hearing = started(kept := Emitter(TONE, at=(0, 100)))
    with pytest.raises(HearingError, match=r"absent\.wav"):
        hearing.emitters = [Emitter("absent.wav", at=(0, 0))]
    assert hearing.emitters == (kept,)
    assert hear(hearing, 4).any()


def test_a_loop_follows_each_actor_of_its_class_until_it_dies(started, hear):
    things = [Thing(IMP, 400, 200, 180), Thing(IMP, 400, -200, 180), Thing(BARREL, -200, 0)]
    hearing = started(Emitter("noise", actor="doomimp"), things=things)
    hear(hearing, 40, skip=4)
    imps = [each for each in hearing.game.get_state().objects if each.name == "DoomImp"]
    places = {(imp.position_x, imp.position_y) for imp in imps}
    assert {source.position for source in hearing.sources()} == places
    assert len(places) == 2
    assert (400, 200) not in places
    hearing.game.send_game_command("kill monsters")
    assert not hear(hearing, 12)[-630:].any()


@pytest.mark.parametrize("skip", [1, 4])
def test_footsteps_sound_without_a_break_while_a_monster_walks(started, hear, measure, skip):
    steps = Emitter("noise", actor="Demon", trigger="while_moving")
    asleep = started(steps, things=[Thing(3002, 450, 0, 0)])
    assert not hear(asleep, 40, skip=skip).any()
    charging = started(steps, things=[Thing(3002, 450, 400, 180)])
    assert measure.by_tic(hear(charging, 60, skip=skip))[24:].min() > 100


def test_the_listeners_own_footsteps_are_centred_and_can_be_left_out(started, hear):
    hearing = started(Emitter("footsteps", actor="DoomPlayer", trigger="while_moving"))
    assert not hear(hearing, 10).any()
    audio = hear(hearing, 20, WALK)
    assert audio.std() > 500
    np.testing.assert_array_equal(audio[:, 0], audio[:, 1])
    assert not hear(hearing, 70)[-6300:].any()
    hearing.emitters = [Emitter("footsteps", actor="DoomPlayer", trigger="while_moving", own=False)]
    assert not hear(hearing, 20, WALK).any()


@pytest.mark.parametrize("trigger", ["on_spawn", "on_vanish"])
def test_a_rocket_is_heard_once_as_it_comes_or_as_it_goes(started, hear, measure, trigger):
    hearing = started(Emitter(BLIP, actor="Rocket", trigger=trigger))
    hear(hearing, 2)
    hearing.game.send_game_command("summon Rocket")
    heard = np.flatnonzero(measure.by_tic(hear(hearing, 80)) > 200)
    assert 3 <= len(heard) == np.ptp(heard) + 1 <= 5
    assert heard[0] < 4 if trigger == "on_spawn" else heard[0] > 25
    assert hearing.sources() == []


def test_neither_end_of_an_episode_counts_as_spawning_or_vanishing(started, hear):
    triggers = "on_spawn", "on_vanish"
    emitters = [Emitter(BLIP, actor="ExplosiveBarrel", trigger=trigger) for trigger in triggers]
    hearing = started(*emitters, things=[Thing(BARREL, 100, 0)])
    for _ in range(2):
        assert not hear(hearing, 8).any()
        hearing.game.new_episode()


def test_actors_cannot_be_asked_for_too_late(started):
    with pytest.raises(HearingError, match="set_objects_info_enabled"):
        started().add(Emitter("noise", actor="DoomImp"))


@pytest.mark.parametrize("kind", ["file", "array"])
def test_a_new_emitter_plays_a_sound_as_it_is_now(started, hear, kind):
    samples = np.zeros(8000)
    sound = "say.wav" if kind == "file" else (samples, 8000)
    soundfile.write("say.wav", samples[:4000], 8000)
    hearing = started(Emitter(sound, at=(0, 50)))
    assert not hear(hearing, 4).any()
    samples[:] = TONE[0][:8000]
    soundfile.write("say.wav", samples, 8000)
    hearing.emitters = [Emitter(sound, at=(0, 50))]
    assert hear(hearing, 4).std() > 1000
