from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

from hearing_plugin import openal
from hearing_plugin.tasks.udmf import PLAYER_START, Room, Thing, map_wad


def test_a_users_wad_and_sound_file_make_a_wav(cli):
    room = Room([(-256, -256), (-256, 256), (256, 256), (256, -256)])
    Path("My.WAD").write_bytes(map_wad([room], [Thing(PLAYER_START, 0, 0)]))
    soundfile.write("hum.flac", np.sin(np.arange(8000) * 2 * np.pi * 500 / 8000) / 2, 8000)
    line = "doom listen My.WAD --emitters hum.flac@-200,0 --no-game-sounds --seconds 2 --out a.wav"
    seconds = cli.json(line)["seconds"]
    audio, rate = soundfile.read("a.wav")
    assert (len(audio) / rate, audio.shape[1]) == (pytest.approx(seconds, abs=0.01), 2)
    assert seconds == pytest.approx(2, abs=0.1)
    assert np.abs(np.fft.rfft(audio[:rate, 0])).argmax() == pytest.approx(500, rel=0.03)
    assert "--overwrite" in cli.refusal(line)
    assert sorted(path.name for path in Path().iterdir()) == ["My.WAD", "a.wav", "hum.flac"]


@pytest.mark.skipif(not openal.is_installed(), reason="the game's sounds need OpenAL")
def test_a_film_of_a_policy_has_the_sound_and_its_path(cli):
    line = "doom listen my_way_home --policy maze --emitters beacon@1040,-352 --seconds 1"
    seconds = cli.json(line)["seconds"]
    with av.open("listen.mp4") as film:
        *_, last = frames = list(film.decode(video=0))
    red, _, blue = last.to_ndarray(format="rgb24")[60:420, 640:].astype(int).T
    assert len(frames) == round(seconds * 35) > 20
    assert (red - blue > 80).sum() > 200
    with av.open("listen.mp4") as film:
        assert max(frame.to_ndarray().std() for frame in film.decode(audio=0)) > 0.001


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("basic --out a.ogg", ".wav or .mp4"),
        ("basic --person --policy maze", "Only one"),
        ("basic --no-game-sounds", "nothing to hear"),
        ("basic --no-game-sounds --emitters beacon", "beacon@512,64"),
        ("basic --no-game-sounds --emitters absent.wav@0,0", "absent.wav"),
        ("absent --no-game-sounds --emitters beacon@0,0", "no file absent"),
        ("basic --no-game-sounds --policy maze", "nothing to hear"),
        ("basic --no-game-sounds --emitters beacon@Imp", "such as DoomImp"),
        ("basic", "libopenal1"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_written(cli, monkeypatch, options, message):
    monkeypatch.setattr(openal, "is_installed", lambda: False)
    assert message in cli.refusal(f"doom listen {options}")
    assert not list(Path().iterdir())
