"""The game's own sounds, on the real engine and beside its own audio."""

import gc
from pathlib import Path

import numpy as np
import pytest
import vizdoom
from scipy.ndimage import maximum_filter1d

from hearing_plugin import Hearing, HearingError, openal
from hearing_plugin.engine import console
from hearing_plugin.engine.channels import channels
from hearing_plugin.tasks.udmf import Room, Thing
from hearing_plugin.wads.sounds import pack_dmx

pytestmark = pytest.mark.usefixtures("with_openal")

FIRE, RUN_AND_FIRE = [0, 0, 1], [1, 1, 1]
SPEAKER = 20_000
FRAMES_PER_TIC = 5


def square(half):
    return [Room([(-half, -half), (-half, half), (half, half), (half, -half)])]


@pytest.fixture
def speaker(new_game):
    """Ours and the engine's hearing of an actor with this script. Its sounds last 14 tics."""

    def start(*script, at=(0, 150)):
        time = np.arange(630 * 14)
        shapes = {"steady": 1, "fading": np.exp(-time / 630)}
        tone = 100 * np.sin(time * 2 * np.pi * 700 / 22050)
        states = "\n".join(["TNT1 A 1", "TNT1 A 9", *script, "TNT1 A -1", "Stop"])
        lumps = [
            ("DECORATE", f"ACTOR S {SPEAKER} {{ +NOGRAVITY States {{ Spawn:\n{states} }} }}"),
            ("SNDINFO", "test/steady STEADY\ntest/fading FADING"),
        ]
        lumps = [(name, text.encode()) for name, text in lumps]
        for name, shape in shapes.items():
            lumps.append((name.upper(), pack_dmx(np.uint8(128.5 + tone * shape).tobytes(), 22050)))
        game = new_game(things=[Thing(SPEAKER, *at)], lumps=lumps)
        pair = Hearing(game, game_sounds=True, reverb=False), Hearing(game, engine_audio=True)
        game.init()
        return pair

    return start


def side_by_side(pair, tics, skip, actions=lambda: []):
    steps = []
    for _ in range(tics // skip):
        pair[0].game.make_action(actions(), skip)
        steps.append([hearing.listen() for hearing in pair])
    return [np.concatenate(audio) for audio in zip(*steps, strict=True)]


def onsets(audio):
    """The frames at which a tic's worth of sound is 9 dB above any in the two tics before."""
    power = np.square(audio, dtype=float).reshape(-1, 2 * 630 // FRAMES_PER_TIC).mean(axis=1)
    level = 10 * np.log10(np.convolve(power, np.ones(5) / 5)[: len(power)] + 5000)
    rise = level - np.r_[np.full(5, level.min()), maximum_filter1d(level, 10, origin=4)[:-5]]
    return np.flatnonzero((rise > 9) & (rise == maximum_filter1d(rise, 21)))


def share_matched(some, others):
    return np.mean(np.abs(some[:, None] - others).min(axis=1) <= 2 * FRAMES_PER_TIC)


def test_a_fight_has_the_onsets_of_the_engines_own_audio(new_game):
    monsters = [Thing(3001, 40, 60), Thing(3004, -70, 10), Thing(3002, 20, -65)]
    game = new_game(square(105), things=monsters)
    pair = Hearing(game, game_sounds=True), Hearing(game, engine_audio=True)
    game.init()
    game.send_game_command("god; give ammo")
    random = np.random.default_rng(7)
    audio = side_by_side(pair, 6300, 4, lambda: list(random.random(3) < (0.4, 0.3, 0.05)))
    ours, theirs = map(onsets, audio)
    print(len(theirs), share_matched(theirs, ours), len(ours), share_matched(ours, theirs))
    assert len(theirs) > 100
    assert min(share_matched(theirs, ours), share_matched(ours, theirs)) >= 0.95


@pytest.mark.parametrize("skip", [1, 4, 10])
@pytest.mark.parametrize("channel", ["CHAN_BODY", "CHAN_AUTO"], ids=["restarts", "overlaps"])
def test_a_sound_that_is_played_again_before_it_ends_is_heard_again(speaker, skip, channel):
    pair = speaker(*[f'TNT1 A 7 A_PlaySound("test/fading", {channel})'] * 2)
    ours, theirs = map(onsets, side_by_side(pair, 40, skip))
    assert len(ours) == len(theirs) == 2
    assert share_matched(ours, theirs) == 1


@pytest.mark.parametrize("skip", [1, 10])
@pytest.mark.parametrize(
    ("script", "tics"),
    [
        (['TNT1 A 1 A_PlaySound("test/steady")'], 14),
        (['TNT1 A 5 A_PlaySound("test/steady")', "TNT1 A 1 A_StopSound(CHAN_BODY)"], 5),
        (['TNT1 A 50 A_PlaySound("test/steady", 4, 1, 1)', "TNT1 A 1 A_StopSound(4)"], 50),
    ],
    ids=["once", "cut off", "looping"],
)
def test_a_sound_lasts_as_long_as_in_the_game(speaker, measure, script, tics, skip):
    levels = map(measure.by_tic, side_by_side(speaker(*script), 80, skip))
    ours, theirs = (np.flatnonzero(level > level.max() / 2) for level in levels)
    assert len(theirs) == pytest.approx(tics, abs=1)
    assert len(ours) == pytest.approx(len(theirs), abs=2)
    assert (ours[0], ours[-1]) == pytest.approx((theirs[0], theirs[-1]), abs=2)


def test_a_sound_moves_with_its_actor(speaker, hear, measure):
    script = 'TNT1 A 0 A_PlaySound("test/steady")', *["TNT1 A 1 A_Warp(0, 0, 25, 4)"] * 12
    ours, _ = speaker(*script, at=(100, 150))
    early, late = hear(ours, 13), hear(ours, 10)
    assert measure.level_difference(early) > 2 > -2 > measure.level_difference(late[-1260:])
    (source,) = ours.sources()
    assert (source.origin, source.position) == ("test/steady", (100, -150))
    assert source.elevation == pytest.approx(np.degrees(np.arctan2(48, np.hypot(100, 150))))


@pytest.mark.parametrize("skip", [1, 7, 35])
def test_the_players_own_shots_are_centred_from_the_very_first_step(new_game, hear, skip):
    game = new_game(square(4000))
    hearing = Hearing(game, game_sounds=True, reverb=False)
    game.init()
    for _ in range(2):
        audio = hear(hearing, 70, RUN_AND_FIRE, skip)
        assert len(onsets(audio)) == 4
        np.testing.assert_array_equal(audio[:, 0], audio[:, 1])
        assert {source.origin for source in hearing.sources()} == {"weapons/pistol"}
        game.new_episode()


def test_the_users_notifications_screen_and_settings_are_left_alone(new_game):
    def play(game_sounds):
        game = new_game(things=[Thing(2014, 60, 0)])  # A potion, which has a message and a sound.
        game.set_doom_config_path(f"{game_sounds}.ini")
        game.set_notifications_buffer_enabled(True)
        game.set_notifications_buffer_size(4)
        game.set_render_messages(True)
        hearing = Hearing(game, game_sounds=game_sounds)
        game.init()
        states, heard = [], set()
        for step in range(24):
            game.new_episode() if step == 12 else game.make_action([0, 1, 1], 4)
            states.append(game.get_state())
            hearing.listen()
            heard |= {source.origin for source in hearing.sources()}
        game.close()
        return [s.notifications_buffer for s in states], [s.screen_buffer for s in states], heard

    (notes, screens, heard), (usual_notes, usual_screens, _) = play(True), play(False)
    assert "misc/i_pkup" in heard
    assert "Health boosted!" in "".join(notes)
    assert notes == usual_notes
    np.testing.assert_array_equal(screens, usual_screens)
    changed = set(Path("True.ini").read_text().split()) - set(Path("False.ini").read_text().split())
    assert {line for line in changed if "=" in line} <= {"snd_efx=false", "con_buffersize=1000"}


def test_sounds_go_on_through_new_logs_a_console_map_change_and_a_restart(
    new_game, hear, monkeypatch
):
    monkeypatch.setattr(console, "MAX_LOG_BYTES", 2000)
    game = new_game()
    hearing = Hearing(game, game_sounds=True, reverb=False)
    game.init()
    assert len(onsets(hear(hearing, 280, FIRE, skip=4))) == 19
    arguments = game.get_game_args().split()
    logs = list(Path(arguments[arguments.index("+logfile") + 1]).parent.glob("*.log"))
    assert sum(log.stat().st_size for log in logs) < 4000
    hear(hearing, 35)
    game.send_game_command("map map01")
    hear(hearing, 5)
    assert len(onsets(hear(hearing, 70, FIRE))) == 4
    game.close()
    game.init()
    assert len(onsets(hear(hearing, 70, FIRE))) == 4


def test_bots_are_heard_through_deaths_and_respawns(new_game):
    game = new_game()
    game.load_config(f"{vizdoom.scenarios_path}/cig.cfg")
    game.set_mode(vizdoom.Mode.PLAYER)
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    game.add_game_args("-host 1 -deathmatch")
    hearing = Hearing(game, game_sounds=True)
    game.init()
    game.send_game_command("addbot; addbot; addbot")
    heard, tics = set(), 0
    for step in range(150):
        if step == 50:
            game.send_game_command("kill")
        game.respawn_player() if game.is_player_dead() else game.make_action([], 4)
        tics += len(hearing.listen()) // 630
        heard |= {source.origin for source in hearing.sources() if source.path_length > 0}
    assert tics == game.get_episode_time() - game.get_episode_start_time()
    assert game.get_game_variable(vizdoom.GameVariable.DEATHCOUNT) > 0
    assert any(name.startswith("weapons/") for name in heard)


def test_nothing_is_left_behind_whatever_the_temporary_folder(new_game, private_temp, hear):
    game = new_game()
    for end in (Hearing.close, lambda hearing: None):
        hearing = Hearing(game, game_sounds=True)
        folder = Path(game.get_vizdoom_path()).parent
        game.init()
        assert hear(hearing, 35, FIRE).any()
        game.close()
        end(hearing)
        del hearing
        gc.collect()
        assert not folder.exists()
        assert "playsense" not in game.get_game_args() + game.get_vizdoom_path()


@pytest.mark.parametrize("option", ["game_sounds", "engine_audio"])
def test_without_openal_the_error_says_what_to_install(new_game, monkeypatch, option):
    monkeypatch.setattr(openal, "_LIBRARY", "libabsent.so")
    game = new_game()
    with pytest.raises(HearingError, match=rf"(?s){option}=True needs OpenAL.*libopenal1"):
        Hearing(game, **{option: True})
    assert not game.get_game_args()


def test_a_config_that_is_loaded_too_late_is_an_error_and_not_silence(new_game, hear):
    game = new_game()
    hearing = Hearing(game, game_sounds=True)
    game.set_audio_buffer_enabled(False)
    game.init()
    with pytest.raises(HearingError, match="after the game's config"):
        hear(hearing, 1)


def test_what_a_player_says_is_no_sound():
    printed = b"Bob: a at (1.0, 2.0, 3.0)\nb at (1.0, 2.0, 3.0)\nc at (%b.0, 2.0, 3.0)\n"
    assert channels(printed % (b"9" * 400), b"") == [(b"b", b"1.0, 2.0, 3.0")]
