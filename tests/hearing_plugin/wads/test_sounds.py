"""Finding a game's sounds in its files, as people pack and write them."""

import contextlib
import zipfile

import pytest
import vizdoom
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hearing_plugin import HearingError
from hearing_plugin.wads.archives import entries, pack_wad
from hearing_plugin.wads.loaded import Lumps
from hearing_plugin.wads.sndinfo import SoundNames
from hearing_plugin.wads.sounds import WadSounds, unpack_dmx

SNDINFO = """
// A mod's sounds.
Mod/Bang    BANG   ; The old way to comment.
"mod/long"  "sounds/far/long name.ogg"
/* mod/bang NOTHING */
$random mod/any
{
    mod/long mod/bang
}
$limit mod/bang 4 256.0 $volume mod/bang 0.5 mod/split
  BANG
$ambient 1 mod/bang point continuous 1.0
$ifhexen
mod/bang NOTHING
$endif
$playersound player female *jump BANG
$include more
"""


def sounds_of(scenario, *others):
    game = vizdoom.DoomGame()
    game.set_doom_scenario_path(str(scenario))
    game.add_game_args(" ".join(["-file", *map(str, others), "+freelook 1"]))
    return WadSounds(Lumps(game))


@pytest.mark.parametrize("kind", ["pk3", "folder"])
@pytest.mark.parametrize("text", [SNDINFO, "\ufeff" + SNDINFO.strip().replace("\n", "\r\n")])
def test_a_mods_names_lead_to_its_lumps(tmp_path, kind, text):
    path = tmp_path / "mod.pk3"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("SNDINFO.txt", text)
        archive.writestr("more.txt", "mod/more bang")
        archive.writestr("sounds/BANG.wav", "bang")
        archive.writestr("sounds/far/long name.ogg", "long")
        archive.writestr("graphics/dspistol.png", "no sound")
        if kind == "folder":
            archive.extractall(path := tmp_path / "mod")
    sounds = sounds_of(path)
    assert sounds.find("MOD/BANG") == (b"bang", 0.5)
    assert sounds.find("mod/any") == sounds.find("mod/long") == (b"long", 1)
    assert sounds.find('player"1"*jump') == sounds.find("mod/more") == (b"bang", 1)
    assert sounds.find("mod/split") == (b"bang", 1)
    assert unpack_dmx(sounds.find("weapons/pistol").data) is not None
    assert sounds.find("mod/absent") is None


def test_later_files_overrule_earlier_ones(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.wad").write_bytes(pack_wad([("DSPISTOL", name.encode())]))
    assert sounds_of(tmp_path / "a.wad").find("weapons/pistol").data == b"a"
    assert sounds_of(tmp_path / "a", tmp_path / "b.wad").find("weapons/pistol").data == b"b"


@pytest.mark.parametrize(
    ("contents", "message"),
    [(None, "absent"), (pack_wad([("A", b"1")])[:-3], "damaged"), (b"7z\xbc\xaf", r"\.pk3")],
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, contents, message):
    if contents:
        (tmp_path / "mod.wad").write_bytes(contents)
    with pytest.raises(HearingError, match=rf"mod\.wad.*{message}"):
        sounds_of(tmp_path / "mod.wad")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.binary(max_size=60), st.sampled_from([b"", b"PWAD\1\0\0\0\x0c\0\0\0", b"\3\0"]))
def test_any_bytes_are_read_or_refused(tmp_path, noise, start):
    (tmp_path / "a.wad").write_bytes(start + noise)
    with contextlib.suppress(HearingError):
        for entry in entries(tmp_path / "a.wad"):
            assert entry.read() in start + noise
    assert (found := unpack_dmx(start + noise)) is None or len(found[0]) <= len(noise)


def test_names_that_go_round_in_a_circle_lead_nowhere():
    names = SoundNames("doom", include=lambda name: b"$include self\n$alias b a")
    names.read(b"$alias a b\n$include self")
    assert names.lump_for("a") is None
